<protocol name="game">
  <enum name="Mode"/>
</protocol>
