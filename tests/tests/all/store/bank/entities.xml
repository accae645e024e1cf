<root>
  <ClientServerEntities/>
  <ServerOnlyEntities> <Vault/> </ServerOnlyEntities>
</root>
