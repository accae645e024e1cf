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

  <struct name="Delta" expose="client">
    <field id="1" name="id" type="uint32"/>
    <field id="2" name="hp" type="uint32"/>
    <field id="3" name="mp" type="uint32"/>
    <field id="4" name="level" type="uint32"/>
    <field id="5" name="experience" type="uint32"/>
    <field id="6" name="gold" type="uint32"/>
    <field id="7" name="target" type="uint32"/>
    <field id="8" name="buff" type="uint32"/>
    <field id="9" name="cooldown" type="uint32"/>
    <field id="10" name="combo" type="uint32"/>
    <field id="11" name="zone" type="uint32"/>
    <field id="12" name="team" type="uint32"/>
    <field id="13" name="dx" type="sint32"/>
    <field id="14" name="dy" type="sint32"/>
    <field id="15" name="dz" type="sint32"/>
    <field id="16" name="threat" type="sint32"/>
    <field id="17" name="is_running" type="bool"/>
    <field id="18" name="is_mounted" type="bool"/>
    <field id="19" name="is_hidden" type="bool"/>
    <field id="20" name="is_away" type="bool"/>
    <field id="21" name="speed" type="float"/>
    <field id="22" name="scale" type="float"/>
    <field id="23" name="mode" type="MoveMode"/>
    <field id="24" name="stance" type="MoveMode"/>
    <field id="25" name="title" type="string"/>
    <field id="26" name="guild" type="uint64"/>
    <oneof name="event">
      <field id="27" name="hit" type="uint32"/>
      <field id="28" name="healed" type="uint32"/>
      <field id="29" name="emote" type="string"/>
      <field id="30" name="jumped" type="Vector3"/>
    </oneof>
  </struct>

  <message id="1" name="Bench.echo" direction="client_to_server" request="MoveRequest" response="MoveRequest"/>
</protocol>
