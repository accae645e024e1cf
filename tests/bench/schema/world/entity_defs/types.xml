<root>
  <ITEM>FIXED_DICT
    <Properties>
      <kind> <Type>UINT32</Type> </kind>
      <count> <Type>UINT16</Type> </count>
    </Properties>
  </ITEM>
</root>
