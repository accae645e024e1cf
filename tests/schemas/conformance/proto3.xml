<!-- The fields of Google's TestAllTypesProto3 that its binary tests exercise. -->
<types namespace="proto3">
  <enum name="Choice">
    <item name="Zero" value="0"/>
    <item name="One" value="1"/>
    <item name="Two" value="2"/>
  </enum>

  <struct name="Inner" expose="client" keepUnknown="true">
    <field id="1" name="number" type="int32"/>
    <field id="2" name="outer" type="AllTypes" optional="true"/>
  </struct>

  <struct name="AllTypes" expose="client" keepUnknown="true">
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
    <field id="18" name="one_inner" type="Inner" optional="true"/>
    <field id="21" name="one_choice" type="Choice"/>
    <field id="27" name="itself" type="AllTypes" optional="true"/>

    <field id="31" name="many_int32" type="list[int32]"/>
    <field id="32" name="many_int64" type="list[int64]"/>
    <field id="33" name="many_uint32" type="list[uint32]"/>
    <field id="34" name="many_uint64" type="list[uint64]"/>
    <field id="35" name="many_sint32" type="list[sint32]"/>
    <field id="36" name="many_sint64" type="list[sint64]"/>
    <field id="37" name="many_fixed32" type="list[fixed32]"/>
    <field id="38" name="many_fixed64" type="list[fixed64]"/>
    <field id="39" name="many_sfixed32" type="list[sfixed32]"/>
    <field id="40" name="many_sfixed64" type="list[sfixed64]"/>
    <field id="41" name="many_float" type="list[float]"/>
    <field id="42" name="many_double" type="list[double]"/>
    <field id="43" name="many_bool" type="list[bool]"/>
    <field id="44" name="many_string" type="list[string]"/>
    <field id="45" name="many_bytes" type="list[bytes]"/>
    <field id="48" name="many_inner" type="list[Inner]"/>
    <field id="51" name="many_choice" type="list[Choice]"/>

    <field id="56" name="int32_to_int32" type="map[int32,int32]"/>
    <field id="57" name="int64_to_int64" type="map[int64,int64]"/>
    <field id="58" name="uint32_to_uint32" type="map[uint32,uint32]"/>
    <field id="59" name="uint64_to_uint64" type="map[uint64,uint64]"/>
    <field id="60" name="sint32_to_sint32" type="map[sint32,sint32]"/>
    <field id="61" name="sint64_to_sint64" type="map[sint64,sint64]"/>
    <field id="62" name="fixed32_to_fixed32" type="map[fixed32,fixed32]"/>
    <field id="63" name="fixed64_to_fixed64" type="map[fixed64,fixed64]"/>
    <field id="64" name="sfixed32_to_sfixed32" type="map[sfixed32,sfixed32]"/>
    <field id="65" name="sfixed64_to_sfixed64" type="map[sfixed64,sfixed64]"/>
    <field id="66" name="int32_to_float" type="map[int32,float]"/>
    <field id="67" name="int32_to_double" type="map[int32,double]"/>
    <field id="68" name="bool_to_bool" type="map[bool,bool]"/>
    <field id="69" name="string_to_string" type="map[string,string]"/>
    <field id="70" name="string_to_bytes" type="map[string,bytes]"/>
    <field id="71" name="string_to_inner" type="map[string,Inner]"/>
    <field id="73" name="string_to_choice" type="map[string,Choice]"/>

    <field id="89" name="unpacked_int32" type="list[int32]" packed="false"/>
    <field id="90" name="unpacked_int64" type="list[int64]" packed="false"/>
    <field id="91" name="unpacked_uint32" type="list[uint32]" packed="false"/>
    <field id="92" name="unpacked_uint64" type="list[uint64]" packed="false"/>
    <field id="93" name="unpacked_sint32" type="list[sint32]" packed="false"/>
    <field id="94" name="unpacked_sint64" type="list[sint64]" packed="false"/>
    <field id="95" name="unpacked_fixed32" type="list[fixed32]" packed="false"/>
    <field id="96" name="unpacked_fixed64" type="list[fixed64]" packed="false"/>
    <field id="97" name="unpacked_sfixed32" type="list[sfixed32]" packed="false"/>
    <field id="98" name="unpacked_sfixed64" type="list[sfixed64]" packed="false"/>
    <field id="99" name="unpacked_float" type="list[float]" packed="false"/>
    <field id="100" name="unpacked_double" type="list[double]" packed="false"/>
    <field id="101" name="unpacked_bool" type="list[bool]" packed="false"/>
    <field id="102" name="unpacked_choice" type="list[Choice]" packed="false"/>

    <oneof name="chosen">
      <field id="111" name="chosen_uint32" type="uint32"/>
      <field id="112" name="chosen_inner" type="Inner"/>
      <field id="113" name="chosen_string" type="string"/>
      <field id="114" name="chosen_bytes" type="bytes"/>
      <field id="115" name="chosen_bool" type="bool"/>
      <field id="116" name="chosen_uint64" type="uint64"/>
      <field id="117" name="chosen_float" type="float"/>
      <field id="118" name="chosen_double" type="double"/>
      <field id="119" name="chosen_choice" type="Choice"/>
    </oneof>
  </struct>
</types>
