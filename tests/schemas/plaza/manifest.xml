<protocol-manifest name="plaza" version="1" packageId="plaza" codeNamespace="Tests.Plaza">
  <module name="square" path="square.xml"/>
  <entities path="scripts"/>
</protocol-manifest>
