<root>
  <WEAPON>FIXED_DICT
    <Properties>
      <edges> <Type>ARRAY <of>INT16</of> <size>2</size> </Type> </edges>
    </Properties>
    <AllowNone>true</AllowNone>
  </WEAPON>
</root>
