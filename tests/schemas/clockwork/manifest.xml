<protocol-manifest name="clockwork" version="1.0.0" packageId="clockwork" codeNamespace="Clockwork">
  <module name="world" path="world.xml"/>
</protocol-manifest>
