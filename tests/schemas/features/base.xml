<types namespace="base">
  <enum name="Color">
    <item name="Below" value="-1"/>
    <item name="Red" value="0"/>
    <item name="Green" value="1"/>
    <item name="Far" value="0x7fffffff" deprecated="true"/>
    <reserved range="2-5"/>
    <reserved name="Blue"/>
  </enum>

  <enum name="Rank" closed="true" doc="It has no zero, so its default is Bronze.">
    <item name="Silver" value="20"/>
    <item name="Bronze" value="10"/>
    <reserved range="-3-3"/>
  </enum>

  <struct name="Point">
    <field id="1" name="x" type="float"/>
    <field id="2" name="y" type="float"/>
  </struct>

  <alias name="Position" type="Point"/>
  <alias name="Id" type="uint64"/>
  <alias name="Ids" type="list[Id]"/>

  <struct name="Scalars">
    <field id="1" name="one_int32" type="int32"/>
    <field id="2" name="one_int64" type="int64"/>
    <field id="3" name="one_uint32" type="uint32"/>
    <field id="4" name="one_uint64" type="uint64"/>
    <field id="5" name="one_sint32" type="sint32"/>
    <field id="6" name="one_sint64" type="sint64"/>
    <field id="7" name="one_fixed32" type="fixed32"/>
    <field id="8" name="one_fixed64" type="fixed64"/>
    <field id="9" name="one_sfixed32" type="sfixed32"/>
    <field id="10" name="one_sfixed64" type="sfixed64"/>
    <field id="11" name="one_float" type="float"/>
    <field id="12" name="one_double" type="double"/>
    <field id="13" name="one_bool" type="bool"/>
    <field id="14" name="one_string" type="string"/>
    <field id="15" name="one_bytes" type="bytes"/>
    <field id="16" name="one_int8" type="int8"/>
    <field id="17" name="one_int16" type="int16"/>
    <field id="18" name="one_uint8" type="uint8"/>
    <field id="19" name="one_uint16" type="uint16"/>
    <field id="2047" name="color" type="Color"/>
    <field id="536870911" name="last" type="uint32"/>
    <reserved id="100"/>
    <reserved range="200-299"/>
    <reserved name="gone"/>
  </struct>

  <struct name="Lists">
    <field id="1" name="many_int32" type="list[int32]"/>
    <field id="2" name="many_int64" type="list[int64]"/>
    <field id="3" name="many_uint32" type="list[uint32]"/>
    <field id="4" name="many_uint64" type="list[uint64]"/>
    <field id="5" name="many_sint32" type="list[sint32]"/>
    <field id="6" name="many_sint64" type="list[sint64]"/>
    <field id="7" name="many_fixed32" type="list[fixed32]"/>
    <field id="8" name="many_fixed64" type="list[fixed64]"/>
    <field id="9" name="many_sfixed32" type="list[sfixed32]"/>
    <field id="10" name="many_sfixed64" type="list[sfixed64]"/>
    <field id="11" name="many_float" type="list[float]"/>
    <field id="12" name="many_double" type="list[double]"/>
    <field id="13" name="many_bool" type="list[bool]"/>
    <field id="14" name="many_string" type="list[string]"/>
    <field id="15" name="many_bytes" type="list[bytes]"/>
    <field id="16" name="many_int8" type="list[int8]"/>
    <field id="17" name="many_int16" type="list[int16]"/>
    <field id="18" name="many_uint8" type="list[uint8]"/>
    <field id="19" name="many_uint16" type="list[uint16]"/>
    <field id="20" name="colors" type="list[Color]"/>
    <field id="21" name="unpacked" type="list[sint32]" packed="false"/>
    <field id="22" name="points" type="list[Position]"/>
    <field id="23" name="ids" type="Ids"/>
  </struct>

  <struct name="Defaults">
    <field id="1" name="hp" type="int32" default="100"/>
    <field id="2" name="least" type="int64" default="-9223372036854775808"/>
    <field id="3" name="most" type="uint64" default="0xFFFFFFFFFFFFFFFF"/>
    <field id="4" name="speed" type="float" default="3.14159"/>
    <field id="5" name="far" type="double" default="-inf"/>
    <field id="6" name="alive" type="bool" default="true"/>
    <field id="7" name="title" type="string" default=" a &quot;b&quot; \n 勇者"/>
    <field id="8" name="key" type="bytes" default="0x00ff"/>
    <field id="9" name="color" type="Color" default="Green"/>
    <field id="10" name="zero" type="uint8" default="0"/>
    <field id="11" name="rank" type="Rank"/>
  </struct>
</types>
