<protocol-manifest name="shop" version="2" packageId="shop" codeNamespace="Shop">
  <module name="shop" path="shop.xml"/>
</protocol-manifest>
