<protocol-manifest name="heavy" version="1.0.0" packageId="heavy" codeNamespace="Tests.Heavy">
  <module name="heavy" path="heavy.xml"/>
</protocol-manifest>
