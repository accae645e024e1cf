<protocol name="game">
  <struct name="A" id="7"/>
  <struct name="B" id="7"/>
</protocol>
