<protocol-manifest name="realm" version="1" packageId="realm" codeNamespace="Tests.Realm">
  <module name="market" path="market.xml"/>
  <entities path="scripts"/>
</protocol-manifest>
