<protocol name="shapes">
  <!-- audit: records of short strings and small numbers. -->
  <struct name="Origin">
    <field id="1" name="region" type="uint32"/>
    <field id="2" name="rack" type="uint32"/>
    <field id="3" name="host" type="uint32"/>
    <field id="4" name="process" type="uint32"/>
  </struct>

  <struct name="AuditRecord">
    <field id="1" name="origin" type="Origin"/>
    <field id="2" name="realm" type="string"/>
    <field id="3" name="account" type="string"/>
    <field id="4" name="time" type="string"/>
    <field id="5" name="command" type="string"/>
    <field id="6" name="status" type="uint32"/>
    <field id="7" name="micros" type="uint64"/>
  </struct>

  <struct name="Audit" expose="client">
    <field id="1" name="records" type="list[AuditRecord]"/>
  </struct>

  <!-- mesh: a long list of structs of structs of floats. -->
  <struct name="Point">
    <field id="1" name="x" type="float"/>
    <field id="2" name="y" type="float"/>
    <field id="3" name="z" type="float"/>
  </struct>

  <struct name="Face">
    <field id="1" name="a" type="Point"/>
    <field id="2" name="b" type="Point"/>
    <field id="3" name="c" type="Point"/>
    <field id="4" name="normal" type="Point"/>
  </struct>

  <struct name="Mesh" expose="client">
    <field id="1" name="faces" type="list[Face]"/>
  </struct>

  <!-- saves: wide, dense records. -->
  <enum name="Calling">
    <item name="Knight" value="0"/>
    <item name="Ranger" value="1"/>
    <item name="Mage" value="2"/>
    <item name="Cleric" value="3"/>
  </enum>

  <struct name="Stack">
    <field id="1" name="count" type="int32"/>
    <field id="2" name="slot" type="uint32"/>
    <field id="3" name="item" type="string"/>
  </struct>

  <struct name="Place">
    <field id="1" name="x" type="double"/>
    <field id="2" name="y" type="double"/>
    <field id="3" name="z" type="double"/>
  </struct>

  <struct name="Serial">
    <field id="1" name="a" type="uint32"/>
    <field id="2" name="b" type="uint32"/>
    <field id="3" name="c" type="uint32"/>
    <field id="4" name="d" type="uint32"/>
  </struct>

  <struct name="Talents">
    <field id="1" name="walk_speed" type="float"/>
    <field id="2" name="swim_speed" type="float"/>
    <field id="3" name="can_ride" type="bool"/>
    <field id="4" name="can_swim" type="bool"/>
    <field id="5" name="can_trade" type="bool"/>
    <field id="6" name="can_craft" type="bool"/>
    <field id="7" name="can_duel" type="bool"/>
  </struct>

  <struct name="Companion">
    <field id="1" name="species" type="string"/>
    <field id="2" name="place" type="Place"/>
    <field id="3" name="home" type="Place"/>
    <field id="4" name="yaw" type="float"/>
    <field id="5" name="hunger" type="float"/>
    <field id="6" name="age" type="uint32"/>
    <field id="7" name="loyalty" type="uint32"/>
    <field id="8" name="is_tame" type="bool"/>
    <field id="9" name="is_saddled" type="bool"/>
    <field id="10" name="is_hurt" type="bool"/>
    <field id="11" name="mood" type="int32"/>
    <field id="12" name="serial" type="Serial"/>
    <field id="13" name="nickname" type="string" optional="true"/>
    <field id="14" name="is_named" type="bool"/>
    <field id="15" name="is_resting" type="bool"/>
    <field id="16" name="is_bred" type="bool"/>
  </struct>

  <struct name="Journal">
    <field id="1" name="finished" type="list[string]"/>
    <field id="2" name="offered" type="list[string]"/>
    <field id="3" name="is_open" type="bool"/>
    <field id="4" name="is_sorted" type="bool"/>
    <field id="5" name="shows_daily" type="bool"/>
    <field id="6" name="shows_guild" type="bool"/>
    <field id="7" name="shows_story" type="bool"/>
    <field id="8" name="shows_crafts" type="bool"/>
    <field id="9" name="shows_done" type="bool"/>
    <field id="10" name="shows_hints" type="bool"/>
  </struct>

  <struct name="Save">
    <field id="1" name="calling" type="Calling"/>
    <field id="2" name="second_calling" type="Calling"/>
    <field id="3" name="gold" type="int64"/>
    <field id="4" name="zone" type="string"/>
    <field id="5" name="hand" type="uint32"/>
    <field id="6" name="held" type="Stack"/>
    <field id="7" name="home_zone" type="string" optional="true"/>
    <field id="8" name="home_x" type="int64"/>
    <field id="9" name="home_y" type="int64"/>
    <field id="10" name="home_z" type="int64"/>
    <field id="11" name="is_home_fixed" type="bool" optional="true"/>
    <field id="12" name="rest" type="uint32"/>
    <field id="13" name="fatigue" type="float"/>
    <field id="14" name="thirst" type="float"/>
    <field id="15" name="meals" type="uint32"/>
    <field id="16" name="level" type="uint32"/>
    <field id="17" name="progress" type="float"/>
    <field id="18" name="experience" type="int32"/>
    <field id="19" name="luck" type="int32"/>
    <field id="20" name="bag" type="list[Stack]"/>
    <field id="21" name="bank" type="list[Stack]"/>
    <field id="22" name="talents" type="Talents"/>
    <field id="23" name="last_portal" type="Place" optional="true"/>
    <field id="24" name="mount" type="Companion" optional="true"/>
    <field id="25" name="pet" type="Companion" optional="true"/>
    <field id="26" name="familiar" type="Companion" optional="true"/>
    <field id="27" name="has_seen_intro" type="bool"/>
    <field id="28" name="journal" type="Journal"/>
  </struct>

  <struct name="Saves" expose="client">
    <field id="1" name="saves" type="list[Save]"/>
  </struct>

  <!-- radar: entities with nested structs, negative numbers and short packed lists. -->
  <enum name="Hull">
    <item name="Skiff" value="0"/>
    <item name="Sloop" value="1"/>
    <item name="Brig" value="2"/>
    <item name="Galleon" value="3"/>
    <item name="Barge" value="4"/>
    <item name="Wreck" value="5"/>
  </enum>

  <struct name="Spot">
    <field id="1" name="x" type="float"/>
    <field id="2" name="y" type="float"/>
  </struct>

  <struct name="Helm">
    <field id="1" name="heading" type="uint32"/>
    <field id="2" name="is_anchored" type="bool"/>
    <field id="3" name="throttle" type="int32"/>
  </struct>

  <struct name="Motion">
    <field id="1" name="draught" type="int32"/>
    <field id="2" name="heading" type="uint32"/>
    <field id="3" name="spot" type="Spot"/>
    <field id="4" name="speed" type="int32"/>
  </struct>

  <struct name="Vessel">
    <field id="1" name="damage" type="uint32"/>
    <field id="2" name="id" type="uint32"/>
    <field id="3" name="hull" type="Hull" optional="true"/>
    <field id="4" name="helm" type="Helm"/>
    <field id="5" name="captain" type="uint32" optional="true"/>
    <field id="6" name="loaded" type="list[bool]"/>
    <field id="7" name="motion" type="Motion"/>
    <field id="8" name="aims" type="list[uint32]"/>
  </struct>

  <struct name="Sounding">
    <field id="1" name="column" type="int32"/>
    <field id="2" name="row" type="int32"/>
    <field id="3" name="depths" type="bytes"/>
  </struct>

  <struct name="Sweep">
    <field id="1" name="vessels" type="list[Vessel]"/>
    <field id="2" name="score" type="uint32"/>
    <field id="3" name="range" type="float"/>
    <field id="4" name="soundings" type="list[Sounding]"/>
  </struct>

  <struct name="Radar" expose="client">
    <field id="1" name="sweeps" type="list[Sweep]"/>
  </struct>
</protocol>
