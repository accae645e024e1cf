<!-- Types that have the names of Rust's own, in a module that has the name of its core library. -->
<types namespace="core">
  <struct name="String" expose="client"><field id="1" name="text" type="string" default="x"><validate maxLength="9"/></field></struct>
  <struct name="Box" expose="client"><field id="1" name="inner" type="Box" optional="true"/></struct>
  <struct name="Option" expose="client">
    <oneof name="option">
      <field id="1" name="some" type="String"/>
      <field id="2" name="none" type="None"/>
      <field id="3" name="self" type="Option"/>
    </oneof>
  </struct>
  <enum name="Result">
    <item name="Ok" value="0"/>
    <item name="Err" value="1"/>
    <item name="Self" value="2"/>
    <item name="Unrecognized" value="3"/>
    <item name="Error" value="4"/>
    <item name="LOUD_NAME" value="5"/>
  </enum>
  <struct name="Vec" expose="client"><field id="1" name="items" type="list[Vec]"/></struct>
  <struct name="Self" expose="client"><field id="1" name="nan" type="float" default="nan"/></struct>
  <struct name="None" expose="client"/>
  <struct name="Some" expose="client"/>
  <struct name="Ok" expose="client"/>
  <struct name="Default" expose="client"/>
  <struct name="From" expose="client"/>
  <struct name="Debug" expose="client"/>
  <struct name="Message" expose="client"/>
  <struct name="S" expose="client"/>
  <alias name="BTreeMap" expose="client" type="map[string,Result]"/>
  <struct name="Rt" expose="client"><oneof name="rt"><field id="1" name="only" type="bool"/></oneof></struct>
  <struct name="F32" expose="client"><oneof name="f32"><field id="1" name="only" type="float"/></oneof></struct>
  <struct name="Str" expose="client"><oneof name="str"><field id="1" name="only" type="string"/></oneof></struct>
  <struct name="Core" expose="client"><oneof name="type"><field id="1" name="core" type="uint32"/></oneof></struct>
  <struct name="RESULT_OK" expose="client" doc="The name that the item Ok of Result wants in a .proto file."/>
</types>
