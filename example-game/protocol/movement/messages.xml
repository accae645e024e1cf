<protocol name="movement">
  <enum name="MoveMode">
    <item name="Walk" value="0"/>
    <item name="Run" value="1"/>
  </enum>

  <struct name="MoveRequest">
    <field id="1" name="position" type="common.Vector3"/>
    <field id="2" name="mode" type="MoveMode"/>
  </struct>

  <message id="0x0201" name="Avatar.move" direction="client_to_server" request="MoveRequest"
           doc="Sets where the player's avatar walks to."/>
</protocol>
