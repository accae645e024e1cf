<protocol name="game">
  <struct name="Hero">
    <field id="1" name="hp" type="int32"/>
    <field id="1" name="mp" type="int32"/>
  </struct>
</protocol>
