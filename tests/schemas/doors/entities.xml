<root>
  <Beast hasClient="true"/>
  <Player hasClient="true"/>
</root>
