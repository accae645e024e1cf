<protocol-manifest name="bazaar" version="1.0.0" packageId="bazaar" codeNamespace="Bazaar">
  <module name="market" path="market.xml"/>
</protocol-manifest>
