<protocol name="game">
  <struct name="Hero">
    <field id="1" name="pet" type="Pet"/>
  </struct>
  <struct name="Pet">
    <field id="1" name="owner" type="Hero"/>
  </struct>
  <struct name="Node">
    <field id="1" name="next" type="Node"/>
  </struct>
</protocol>
