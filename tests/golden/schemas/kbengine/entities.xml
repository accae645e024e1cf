<root>
  <Avatar hasClient="true"> <RenamedFrom>Player</RenamedFrom> </Avatar>
  <Retired>Guild</Retired>
</root>
