<protocol-manifest name="provinces" version="1.0.0" packageId="provinces" codeNamespace="Provinces">
  <module name="provinces" path="provinces.xml"/>
</protocol-manifest>
