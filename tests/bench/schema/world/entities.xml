<root>
  <Actor hasClient="true"/>
  <Marker hasCell="true" hasClient="true"/>
  <Player/>
</root>
