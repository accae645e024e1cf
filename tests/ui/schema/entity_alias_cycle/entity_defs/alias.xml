<root>
  <TREE> ARRAY <of>TREE</of> </TREE>
</root>
