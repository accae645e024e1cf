<protocol name="game">
  <struct name="Ping"/>
  <alias name="Ratio" type="float"/>
  <struct name="Hero">
    <field id="1" name="a" type="map[Ratio,int32]"/>
    <field id="2" name="b" type="list[map[Ping,int32]]"/>
  </struct>
</protocol>
