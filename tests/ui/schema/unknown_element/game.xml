<protocol name="game">
  <strcut name="Pet"/>
  <struct name="Hero">
    <field id="1" name="pet" type="Pet"/>
  </struct>
</protocol>
