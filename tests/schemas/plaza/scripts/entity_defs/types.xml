<root>
  <ITEM> FIXED_DICT
    <Properties>
      <name> <Type>UNICODE</Type> </name>
      <maker> <Type>UNICODE</Type> </maker>
      <gems> <Type>ARRAY <of>UINT32</of> </Type> </gems>
      <runes> <Type>ARRAY <of>UINT32</of> </Type> </runes>
    </Properties>
  </ITEM>
</root>
