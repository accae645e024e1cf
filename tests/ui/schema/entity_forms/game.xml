<protocol name="game">
  <entity name="Avatar" extends="Rock"/>
  <entity name="rock"/>
</protocol>
