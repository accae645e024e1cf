<protocol name="game">
  <enum name="Mode">
    <item name="Walk" value="0"/>
  </enum>
  <struct name="Hero">
    <field id="1" name="level" type="uint8" default="256"/>
    <field id="2" name="mode" type="Mode" default="Wlak"/>
    <field id="3" name="tags" type="list[string]" default="a"/>
    <field id="4" name="speed" type="float" default="1,5"/>
    <field id="5" name="age" type="int32" optional="true" default="1"/>
    <field id="6" name="hp" type="int32" default="1"><validate min="10"/></field>
  </struct>
</protocol>
