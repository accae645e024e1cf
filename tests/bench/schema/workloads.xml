<protocol name="workloads">
  <struct name="Vector3">
    <field id="1" name="x" type="float"/>
    <field id="2" name="y" type="float"/>
    <field id="3" name="z" type="float"/>
  </struct>

  <enum name="MoveMode">
    <item name="Idle" value="0"/>
    <item name="Walk" value="1"/>
    <item name="Run" value="2"/>
    <item name="Jump" value="3"/>
  </enum>

  <struct name="MoveRequest">
    <field id="1" name="entity_id" type="uint64"/>
    <field id="2" name="position" type="Vector3"/>
    <field id="3" name="mode" type="MoveMode"/>
  </struct>

  <struct name="Character">
    <field id="1" name="id" type="uint64"/>
    <field id="2" name="nickname" type="string"/>
    <field id="3" name="level" type="uint32"/>
  </struct>

  <struct name="LoginReply" expose="client">
    <field id="1" name="token" type="string"/>
    <field id="2" name="characters" type="list[Character]"/>
  </struct>

  <struct name="Entity">
    <field id="1" name="id" type="uint64"/>
    <field id="2" name="position" type="Vector3"/>
    <field id="3" name="yaw" type="float"/>
    <field id="4" name="hp" type="int32"/>
    <field id="5" name="state" type="MoveMode"/>
  </struct>

  <struct name="Snapshot" expose="client">
    <field id="1" name="tick" type="uint32"/>
    <field id="2" name="entities" type="list[Entity]"/>
  </struct>

  <struct name="Item">
    <field id="1" name="id" type="uint32"/>
    <field id="2" name="count" type="uint32"/>
    <field id="3" name="attrs" type="list[int32]"/>
  </struct>

  <struct name="Inventory" expose="client">
    <field id="1" name="items" type="list[Item]"/>
    <field id="2" name="currencies" type="map[string,int32]"/>
  </struct>

  <struct name="Path" expose="client">
    <field id="1" name="coords" type="list[float]"/>
    <field id="2" name="nodes" type="list[uint32]"/>
  </struct>

  <message id="1" name="Bench.echo" direction="client_to_server" request="MoveRequest" response="MoveRequest"/>
</protocol>
