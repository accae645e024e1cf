<protocol-manifest name="flock" version="1.0.0" packageId="flock" codeNamespace="Flock">
  <module name="world" path="world.xml"/>
</protocol-manifest>
