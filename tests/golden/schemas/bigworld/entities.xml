<root>
  <ClientServerEntities> <Guard/> </ClientServerEntities>
</root>
