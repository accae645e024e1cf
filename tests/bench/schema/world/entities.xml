<root>
  <Actor hasClient="true"/>
  <Player/>
</root>
