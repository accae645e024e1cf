<root>
  <Avatar hasClient="true"/>
  <Monster hasClient="true"/>
</root>
