<root>
  <ClientServerEntities> <Guard/> <Types/> <Property/> </ClientServerEntities>
  <ServerOnlyEntities> <Vault/> </ServerOnlyEntities>
</root>
