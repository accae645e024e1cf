<protocol-manifest name="isle" version="1.0.0" packageId="isle" codeNamespace="Isle">
  <module name="world" path="world.xml"/>
</protocol-manifest>
