<root>
  <GOLD>UINT32</GOLD>
  <ITEM>FIXED_DICT
    <Properties>
      <name> <Type>UNICODE</Type> <DatabaseLength>40</DatabaseLength> </name>
      <count> <Type>UINT16</Type> <Default>1</Default> </count>
      <cooldown> <Type>FLOAT</Type> <Persistent>false</Persistent> </cooldown>
    </Properties>
  </ITEM>
  <BAG>ARRAY <of>ITEM</of> </BAG>
</root>
