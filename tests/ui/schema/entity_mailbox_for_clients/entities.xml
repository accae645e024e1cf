<root>
  <ClientServerEntities> <Avatar/> </ClientServerEntities>
</root>
