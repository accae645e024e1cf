<protocol-manifest name="net" version="1.0.0" packageId="net" codeNamespace="Tests.Net">
  <module name="arena" path="arena.xml"/>
  <module name="cluster" path="cluster.xml"/>
</protocol-manifest>
