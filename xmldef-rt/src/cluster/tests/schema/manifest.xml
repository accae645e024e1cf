<protocol-manifest name="isles" version="1.0.0" packageId="isles" codeNamespace="Isles" requiresAuth="true">
  <module name="world" path="world"/>
</protocol-manifest>
