<protocol-manifest name="time" version="1.0.0" packageId="time" codeNamespace="Game.Protocol">
  <module name="world" path="world.xml"/>
</protocol-manifest>
