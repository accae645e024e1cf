<protocol-manifest name="native" version="1" packageId="native" codeNamespace="Native">
  <module name="world" path="world.xml"/>
</protocol-manifest>
