<protocol name="game">
  <struct name="Hero">
    <field id="1" name="hp" type="int32"/>
    <field id="2" name="hp" type="int64"/>
  </struct>
</protocol>
