<types namespace="shapes">
  <struct name="Everything">
    <field id="1" name="scalars" type="base.Scalars"/>
    <field id="2" name="lists" type="base.Lists"/>
    <field id="3" name="defaults" type="base.Defaults"/>
    <field id="4" name="optionals" type="Optionals"/>
    <field id="5" name="containers" type="Containers"/>
    <field id="6" name="events" type="list[Event]"/>
    <field id="7" name="tree" type="Tree"/>
  </struct>

  <struct name="Optionals">
    <field id="1" name="number" type="int32" optional="true"/>
    <field id="2" name="text" type="string" optional="true"/>
    <field id="3" name="point" type="base.Point" optional="true"/>
    <field id="4" name="rank" type="base.Rank" optional="true"/>
    <field id="5" name="ids" type="base.Ids" optional="true"/>
  </struct>

  <struct name="Containers">
    <field id="1" name="by_name" type="map<string,int32>"/>
    <field id="2" name="by_color" type="map&lt;base.Color,string&gt;"/>
    <field id="3" name="by_flag" type="map[bool,base.Color]"/>
    <field id="4" name="by_id" type="map[base.Id,base.Point]"/>
    <field id="5" name="grid" type="list[list[sint32]]"/>
    <field id="6" name="deep" type="map[int8,list[map[sfixed64,bytes]]]"/>
  </struct>

  <struct name="Event">
    <field id="3" name="time" type="uint32"/>
    <oneof name="kind">
      <field id="1" name="joined" type="string"/>
      <field id="2" name="moved" type="base.Point"/>
      <field id="4" name="score" type="int32"/>
      <field id="5" name="party" type="list[uint64]"/>
      <field id="6" name="cause" type="Event"/>
    </oneof>
    <oneof name="mark">
      <field id="7" name="color" type="base.Color"/>
    </oneof>
  </struct>

  <struct name="Tree">
    <field id="1" name="next" type="Tree" optional="true"/>
    <field id="2" name="children" type="list[Tree]"/>
    <field id="3" name="label" type="string"/>
    <field id="4" name="named" type="map[uint32,Tree]"/>
  </struct>

  <struct name="Relay" expose="client" keepUnknown="true">
    <field id="2" name="hops" type="uint32"/>
  </struct>

  <struct name="Empty"/>

  <!-- Structs of fixed-width numbers, alone and nested, behind tags of every length. -->
  <struct name="Stamp">
    <field id="1" name="time" type="double"/>
    <field id="16" name="serial" type="fixed64"/>
    <field id="3000" name="offset" type="sfixed32"/>
  </struct>

  <struct name="Segment">
    <field id="1" name="from" type="base.Point"/>
    <field id="2" name="to" type="base.Point"/>
    <field id="3" name="width" type="float"/>
    <field id="20" name="stamp" type="Stamp"/>
  </struct>

  <struct name="Label">
    <field id="1" name="count" type="int32"/>
    <field id="2" name="text" type="string"/>
    <field id="3" name="marks" type="list[bool]"/>
  </struct>

  <!-- A wide and large struct, with runs of flags on both sides of the first tag of two bytes. -->
  <struct name="Sheet">
    <field id="1" name="is_first" type="bool"/>
    <field id="2" name="balance" type="int64"/>
    <field id="3" name="name" type="string"/>
    <field id="4" name="is_open" type="bool"/>
    <field id="5" name="is_sorted" type="bool"/>
    <field id="6" name="color" type="base.Color"/>
    <field id="7" name="is_shared" type="bool"/>
    <field id="8" name="weight" type="float"/>
    <field id="9" name="labels" type="list[Label]"/>
    <field id="10" name="notes" type="list[string]"/>
    <field id="11" name="optionals" type="Optionals"/>
    <field id="12" name="sizes" type="list[uint16]"/>
    <field id="13" name="step" type="int32"/>
    <field id="14" name="is_late" type="bool"/>
    <field id="15" name="is_paid" type="bool"/>
    <field id="16" name="is_void" type="bool"/>
    <field id="17" name="serial" type="uint64"/>
    <field id="18" name="is_copy" type="bool"/>
    <field id="19" name="shade" type="base.Color"/>
    <field id="20" name="is_last" type="bool"/>
    <field id="21" name="is_signed" type="bool"/>
    <field id="22" name="is_sealed" type="bool" optional="true"/>
    <field id="23" name="seal" type="bytes"/>
  </struct>

  <struct name="Layouts">
    <field id="1" name="segment" type="Segment"/>
    <field id="2" name="segments" type="list[Segment]"/>
    <field id="3" name="sheets" type="list[Sheet]"/>
    <field id="4" name="scalars" type="list[base.Scalars]"/>
    <field id="5" name="lists" type="list[base.Lists]"/>
    <field id="70000" name="stamps" type="list[Stamp]"/>
    <field id="70001" name="more_sheets" type="list[Sheet]"/>
  </struct>
</types>
