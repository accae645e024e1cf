<root>
  <ENTITY_ID>UINT32</ENTITY_ID>
  <STACK>FIXED_DICT
    <Properties>
      <name> <Type>UNICODE</Type> </name>
      <count> <Type>UINT16</Type> </count>
    </Properties>
  </STACK>
</root>
