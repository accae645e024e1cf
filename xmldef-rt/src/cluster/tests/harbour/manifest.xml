<protocol-manifest name="harbour" version="1.0.0" packageId="harbour" codeNamespace="Harbour" requiresAuth="true">
  <module name="port" path="port.xml"/>
</protocol-manifest>
