<protocol name="game">
  <struct name="Hero">
    <field id="0" name="a" type="int32"/>
    <field id="19000" name="b" type="int32"/>
    <field id="536870912" name="c" type="int32"/>
    <field id="one" name="d" type="int32"/>
  </struct>
</protocol>
