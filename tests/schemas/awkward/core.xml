<!-- Types that have the names of Rust's own, in a module that has the name of its core library. -->
<types namespace="core">
  <struct name="String"><field id="1" name="text" type="string" default="x"><validate maxLength="9"/></field></struct>
  <struct name="Box"><field id="1" name="inner" type="Box" optional="true"/></struct>
  <struct name="Option">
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
  <struct name="Vec"><field id="1" name="items" type="list[Vec]"/></struct>
  <struct name="Self"><field id="1" name="nan" type="float" default="nan"/></struct>
  <struct name="None"/>
  <struct name="Some"/>
  <struct name="Ok"/>
  <struct name="Default"/>
  <struct name="From"/>
  <struct name="Debug"/>
  <struct name="Message"/>
  <struct name="S"/>
  <alias name="BTreeMap" type="map[string,Result]"/>
  <struct name="Rt"><oneof name="rt"><field id="1" name="only" type="bool"/></oneof></struct>
  <struct name="F32"><oneof name="f32"><field id="1" name="only" type="float"/></oneof></struct>
  <struct name="Str"><oneof name="str"><field id="1" name="only" type="string"/></oneof></struct>
  <struct name="Core"><oneof name="type"><field id="1" name="core" type="uint32"/></oneof></struct>
  <struct name="RESULT_OK" doc="The name that the item Ok of Result wants in a .proto file."/>
</types>
