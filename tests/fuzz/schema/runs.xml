<types namespace="runs">
  <!-- The kinds of field for which the static codec has, or may get, a way of its own. -->
  <struct name="Vector" doc="Fields of one fixed width.">
    <field id="1" name="x" type="float"/>
    <field id="2" name="y" type="float"/>
    <field id="3" name="z" type="float"/>
  </struct>

  <struct name="Stamp" doc="Every fixed width.">
    <field id="1" name="a" type="double"/>
    <field id="2" name="b" type="fixed32"/>
    <field id="3" name="c" type="sfixed64"/>
    <field id="4" name="d" type="sfixed32"/>
    <field id="5" name="e" type="fixed64"/>
    <field id="6" name="f" type="float"/>
  </struct>

  <struct name="Far" doc="Tags of one, two and three bytes.">
    <field id="15" name="a" type="float"/>
    <field id="16" name="b" type="double"/>
    <field id="2048" name="c" type="fixed32"/>
  </struct>

  <struct name="Biased" doc="Defaults that are not zero, among fixed widths and bools.">
    <field id="1" name="a" type="float" default="1.5"/>
    <field id="2" name="b" type="float"/>
    <field id="3" name="c" type="bool" default="true"/>
    <field id="4" name="d" type="bool"/>
    <field id="5" name="e" type="bool"/>
  </struct>

  <struct name="Lone">
    <field id="1" name="value" type="double"/>
  </struct>

  <struct name="Face" doc="Fixed widths, nested.">
    <field id="1" name="a" type="Vector"/>
    <field id="2" name="b" type="Vector"/>
    <field id="3" name="c" type="base.Point"/>
    <field id="4" name="area" type="float"/>
  </struct>

  <struct name="Solid" doc="Fixed widths, nested twice, with a length of two bytes.">
    <field id="1" name="a" type="Face"/>
    <field id="2" name="b" type="Face"/>
    <field id="3" name="c" type="Face"/>
    <field id="4" name="stamp" type="Stamp"/>
  </struct>

  <struct name="Hull">
    <field id="1" name="solid" type="Solid"/>
    <field id="2" name="lone" type="Lone"/>
  </struct>

  <struct name="Flags" doc="A run of bools that is longer than a word, and goes on into tags of two bytes.">
    <field id="1" name="a" type="bool"/>
    <field id="2" name="b" type="bool"/>
    <field id="3" name="c" type="bool"/>
    <field id="4" name="d" type="bool"/>
    <field id="5" name="e" type="bool"/>
    <field id="6" name="f" type="bool"/>
    <field id="7" name="g" type="bool"/>
    <field id="8" name="h" type="bool"/>
    <field id="9" name="i" type="bool"/>
    <field id="14" name="j" type="bool"/>
    <field id="15" name="k" type="bool"/>
    <field id="16" name="l" type="bool"/>
    <field id="17" name="m" type="bool"/>
  </struct>

  <struct name="Small" doc="A run of short varints.">
    <field id="1" name="a" type="uint32"/>
    <field id="2" name="b" type="int32"/>
    <field id="3" name="c" type="sint32"/>
    <field id="4" name="d" type="uint8"/>
    <field id="5" name="e" type="int16"/>
    <field id="6" name="f" type="bool"/>
    <field id="7" name="g" type="base.Color"/>
    <field id="8" name="h" type="base.Rank"/>
    <field id="9" name="i" type="uint64"/>
    <field id="10" name="j" type="int64"/>
  </struct>

  <struct name="Talents" doc="Bools between other fields.">
    <field id="1" name="speed" type="float"/>
    <field id="2" name="a" type="bool"/>
    <field id="3" name="b" type="bool"/>
    <field id="4" name="c" type="bool"/>
    <field id="5" name="name" type="string"/>
    <field id="6" name="d" type="bool"/>
    <field id="7" name="e" type="bool" optional="true"/>
    <field id="8" name="f" type="bool"/>
    <field id="9" name="level" type="int32"/>
  </struct>

  <struct name="Vessel" doc="What owns memory, so that a decoder that stops halfway has something to drop.">
    <field id="1" name="id" type="uint32"/>
    <field id="2" name="name" type="string"/>
    <field id="3" name="spot" type="Vector"/>
    <field id="4" name="loaded" type="list[bool]"/>
    <field id="5" name="aims" type="list[uint32]"/>
    <field id="6" name="tilts" type="list[int32]"/>
    <field id="7" name="talents" type="Talents"/>
    <field id="8" name="home" type="Vector" optional="true"/>
    <field id="9" name="seal" type="bytes"/>
    <field id="10" name="small" type="Small"/>
  </struct>

  <struct name="Mesh" doc="Lists of fixed widths.">
    <field id="1" name="vectors" type="list[Vector]"/>
    <field id="2" name="stamps" type="list[Stamp]"/>
    <field id="3" name="faces" type="list[Face]"/>
    <field id="4" name="hulls" type="list[Hull]"/>
    <field id="5" name="lones" type="list[Lone]"/>
    <field id="6" name="biased" type="list[Biased]"/>
    <field id="16" name="far" type="list[Far]"/>
    <field id="17" name="named" type="map[uint32,Face]"/>
    <field id="18" name="rows" type="list[list[Vector]]"/>
  </struct>

  <struct name="Fleet" doc="Lists of other structs.">
    <field id="1" name="vessels" type="list[Vessel]"/>
    <field id="2" name="flags" type="list[Flags]"/>
    <field id="3" name="small" type="list[Small]"/>
    <field id="4" name="talents" type="list[Talents]"/>
    <field id="5" name="names" type="list[string]"/>
    <field id="16" name="later" type="list[Vessel]"/>
    <field id="17" name="flagship" type="Vessel" optional="true"/>
    <field id="18" name="reserve" type="list[Fleet]"/>
  </struct>

  <struct name="Plain" doc="Those structs outside any list.">
    <field id="1" name="face" type="Face"/>
    <field id="2" name="flags" type="Flags"/>
    <field id="3" name="small" type="Small"/>
    <field id="4" name="hull" type="Hull" optional="true"/>
    <field id="5" name="far" type="Far"/>
    <field id="6" name="name" type="string"/>
  </struct>
</types>
