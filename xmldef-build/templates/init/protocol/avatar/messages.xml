<protocol name="avatar"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:noNamespaceSchemaLocation="../../xmldef.xsd">
  <struct name="Vector3">
    <field id="1" name="x" type="float"/>
    <field id="2" name="y" type="float"/>
    <field id="3" name="z" type="float"/>
  </struct>

  <enum name="MoveMode">
    <item name="Walk" value="0"/>
    <item name="Run" value="1"/>
  </enum>

  <struct name="MoveRequest" doc="Where a player wants to be.">
    <field id="1" name="entity_id" type="uint64">
      <validate required="true"/>
    </field>
    <field id="2" name="position" type="Vector3"/>
    <field id="3" name="mode" type="MoveMode"/>
  </struct>

  <message id="0x1001" name="Avatar.move" direction="client_to_server" request="MoveRequest"/>
</protocol>
