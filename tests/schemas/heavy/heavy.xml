<!-- A struct of 32 KiB that holds itself in every way, so that each level of it takes much stack. -->
<types>
  <struct name="Row">
    <field id="1" name="part_1" type="double"/>
    <field id="2" name="part_2" type="double"/>
    <field id="3" name="part_3" type="double"/>
    <field id="4" name="part_4" type="double"/>
    <field id="5" name="part_5" type="double"/>
    <field id="6" name="part_6" type="double"/>
    <field id="7" name="part_7" type="double"/>
    <field id="8" name="part_8" type="double"/>
  </struct>

  <struct name="Grid">
    <field id="1" name="part_1" type="Row"/>
    <field id="2" name="part_2" type="Row"/>
    <field id="3" name="part_3" type="Row"/>
    <field id="4" name="part_4" type="Row"/>
    <field id="5" name="part_5" type="Row"/>
    <field id="6" name="part_6" type="Row"/>
    <field id="7" name="part_7" type="Row"/>
    <field id="8" name="part_8" type="Row"/>
  </struct>

  <struct name="Cube">
    <field id="1" name="part_1" type="Grid"/>
    <field id="2" name="part_2" type="Grid"/>
    <field id="3" name="part_3" type="Grid"/>
    <field id="4" name="part_4" type="Grid"/>
    <field id="5" name="part_5" type="Grid"/>
    <field id="6" name="part_6" type="Grid"/>
    <field id="7" name="part_7" type="Grid"/>
    <field id="8" name="part_8" type="Grid"/>
  </struct>

  <struct name="Ballast">
    <field id="1" name="part_1" type="Cube"/>
    <field id="2" name="part_2" type="Cube"/>
    <field id="3" name="part_3" type="Cube"/>
    <field id="4" name="part_4" type="Cube"/>
    <field id="5" name="part_5" type="Cube"/>
    <field id="6" name="part_6" type="Cube"/>
    <field id="7" name="part_7" type="Cube"/>
    <field id="8" name="part_8" type="Cube"/>
  </struct>

  <struct name="Heavy">
    <field id="1" name="next" type="Heavy" optional="true"/>
    <field id="2" name="children" type="list[Heavy]"/>
    <field id="3" name="named" type="map[int32,Heavy]"/>
    <oneof name="kind">
      <field id="4" name="cause" type="Heavy"/>
    </oneof>
    <field id="5" name="ballast" type="Ballast"/>
  </struct>
</types>
