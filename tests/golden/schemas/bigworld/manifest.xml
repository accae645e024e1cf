<protocol-manifest name="bigworld" version="1" packageId="bigworld" codeNamespace="Golden">
  <entities path="." dialect="bigworld" arrayCounts="int32"/>
</protocol-manifest>
