<protocol-manifest name="inn" version="1.0.0" packageId="inn" codeNamespace="Tests.Inn">
  <module name="inn" path="inn.xml"/>
</protocol-manifest>
