<root>
  <Account hasClient="true"/>
  <Avatar hasClient="true"/>
  <Ledger/>
  <Monster hasClient="true"/>
</root>
