<protocol-manifest name="fair" version="1.0.0" packageId="fair" codeNamespace="Fair" requiresAuth="true">
  <module name="fair" path="fair"/>
</protocol-manifest>
