<protocol name="game">
  <struct name="Hero">
    <field id="1" name="hp" type="int32"/>
