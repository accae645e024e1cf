<protocol name="game">
  <struct name="Item"/>
</protocol>
