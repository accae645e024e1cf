<protocol-manifest name="fair" version="1.0.0" packageId="fair" codeNamespace="Fair">
  <module name="world" path="world.xml"/>
</protocol-manifest>
