<protocol name="movement">
  <enum name="MoveMode">
    <item name="Walk" value="0"/>
    <item name="Run" value="1"/>
  </enum>

  <struct name="MoveRequest">
    <field id="1" name="position" type="common.Vector3"/>
    <field id="2" name="mode" type="MoveMode"/>
  </struct>

  <struct name="PlayerMoved">
    <field id="1" name="player_id" type="common.PlayerId"/>
    <field id="2" name="position" type="common.Vector3"/>
    <field id="3" name="mode" type="MoveMode"/>
  </struct>

  <message id="0x0201" name="Avatar.move" direction="client_to_server" request="MoveRequest"/>
  <message id="0x0202" name="Avatar.moved" direction="server_to_client" request="PlayerMoved"/>
</protocol>
