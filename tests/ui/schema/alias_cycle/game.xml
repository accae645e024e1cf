<protocol name="game">
  <alias name="A" type="list[B]"/>
  <alias name="B" type="A"/>
  <struct name="Hero">
    <field id="1" name="a" type="A"/>
  </struct>
</protocol>
