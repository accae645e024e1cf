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
</types>
