<root>
  <ITEM>FIXED_DICT
    <implementedBy>items.Item</implementedBy>
    <Retired>weight</Retired>
    <Properties>
      <name> <Type>STRING</Type> <DatabaseLength>40</DatabaseLength> <RenamedFrom>title</RenamedFrom> </name>
      <count> <Type>UINT16</Type> <Default>1</Default> <Persistent>false</Persistent> </count>
    </Properties>
  </ITEM>
  <BAG>ARRAY <of>ITEM</of> </BAG>
</root>
