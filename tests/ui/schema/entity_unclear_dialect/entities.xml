<root>
  <Avatar/>
</root>
