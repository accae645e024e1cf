<protocol-manifest name="mixed" version="1" packageId="mixed" codeNamespace="Tests.Mixed">
  <module name="odd" path="odd.xml"/>
  <entities path="scripts"/>
</protocol-manifest>
