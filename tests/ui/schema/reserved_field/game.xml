<protocol name="game">
  <struct name="Hero">
    <reserved range="10-19"/>
    <reserved name="mana"/>
    <field id="12" name="hp" type="int32"/>
    <field id="1" name="mana" type="int32"/>
  </struct>
</protocol>
