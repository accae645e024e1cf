<protocol-manifest name="world" version="1.0.0" packageId="world" codeNamespace="Game.Protocol">
  <module name="world" path="world.xml"/>
</protocol-manifest>
