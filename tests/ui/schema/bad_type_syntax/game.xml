<protocol name="game">
  <struct name="Hero">
    <field id="1" name="tags" type="list[string"/>
  </struct>
</protocol>
