<root>
  <Avatar hasClient="true"/>
</root>
