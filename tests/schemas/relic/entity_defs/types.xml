<root>
  <STACK>FIXED_DICT
    <implementedBy>items.Stack</implementedBy>
    <Properties>
      <count> <Type>UINT8</Type> </count>
      <marks> <Type>ARRAY <of>UNICODE</of> </Type> </marks>
    </Properties>
  </STACK>
</root>
