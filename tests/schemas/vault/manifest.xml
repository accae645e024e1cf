<protocol-manifest name="vault" version="1.0.0" packageId="vault" codeNamespace="Vault">
  <module name="world" path="world.xml"/>
</protocol-manifest>
