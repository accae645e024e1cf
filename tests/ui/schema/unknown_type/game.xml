<protocol name="game">
  <struct name="Hero">
    <field id="1" name="a" type="map&lt;string,Vector3&gt;"/>
    <field id="2" name="b" type="comon.Vector3"/>
    <field id="3" name="c" type="u32"/>
    <field id="4" name="d" type="flaot"/>
  </struct>
</protocol>
