<root>
  <Player hasClient="true"/>
  <Chest hasClient="true"/>
</root>
