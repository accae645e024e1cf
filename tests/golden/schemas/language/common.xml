<types namespace="common">
  <enum name="Color" doc="An open enum.">
    <item name="Below" value="-1" deprecated="true"/>
    <item name="Red" value="0" doc="The default."/>
    <reserved range="2-5"/>
    <reserved name="Blue"/>
  </enum>
  <enum name="Rank" closed="true">
    <item name="Bronze" value="10"/>
    <item name="Silver" value="20"/>
  </enum>
  <struct name="Point" id="77">
    <field id="1" name="x" type="float"/>
  </struct>
  <alias name="Position" type="Point" doc="An alias of a struct."/>
  <alias name="Ids" type="list[uint64]"/>

  <struct name="Scalars" doc="Wide enough to be read as a sparse struct.">
    <field id="1" name="a_bool" type="bool"/>
    <field id="2" name="a_int8" type="int8"/>
    <field id="3" name="a_int16" type="int16"/>
    <field id="4" name="a_int32" type="int32"/>
    <field id="5" name="a_int64" type="int64"/>
    <field id="6" name="a_uint8" type="uint8"/>
    <field id="7" name="a_uint16" type="uint16"/>
    <field id="8" name="a_uint32" type="uint32"/>
    <field id="9" name="a_uint64" type="uint64"/>
    <field id="10" name="a_sint32" type="sint32"/>
    <field id="11" name="a_sint64" type="sint64"/>
    <field id="12" name="a_fixed32" type="fixed32"/>
    <field id="13" name="a_fixed64" type="fixed64"/>
    <field id="14" name="a_sfixed32" type="sfixed32"/>
    <field id="15" name="a_sfixed64" type="sfixed64"/>
    <field id="16" name="a_float" type="float"/>
    <field id="17" name="a_double" type="double"/>
    <field id="18" name="a_string" type="string"/>
    <field id="19" name="a_bytes" type="bytes"/>
  </struct>

  <struct name="Defaults">
    <field id="1" name="flag" type="bool" default="true"/>
    <field id="2" name="count" type="sint32" default="-3"/>
    <field id="3" name="limit" type="float" default="inf"/>
    <field id="4" name="text" type="string" default="a &quot;b&quot;"/>
    <field id="5" name="data" type="bytes" default="AQI="/>
    <field id="6" name="color" type="Color" default="Below"/>
    <field id="7" name="rank" type="Rank"/>
  </struct>
</types>
