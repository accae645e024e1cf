<protocol name="game">
  <struct name="2Fast"/>
  <struct name="string"/>
  <struct name="Hero">
    <field id="1" name="hit points" type="int32"/>
  </struct>
</protocol>
