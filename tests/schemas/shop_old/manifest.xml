<protocol-manifest name="shop" version="1" packageId="shop" codeNamespace="Shop">
  <module name="shop" path="shop.xml"/>
</protocol-manifest>
