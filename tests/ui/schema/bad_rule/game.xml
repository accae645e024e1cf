<protocol name="game">
  <struct name="Hero">
    <field id="1" name="name" type="string"><validate min="1"/></field>
    <field id="2" name="level" type="uint8"><validate min="9" max="1"/></field>
    <field id="3" name="tags" type="list[string]"><validate maxItems="-1"/></field>
  </struct>
</protocol>
