<protocol name="game">
  <struct name="Ping"/>
</protocol>
