<protocol-manifest name="guild" version="1.0.0" packageId="guild" codeNamespace="Guild">
  <module name="shop" path="shop.xml"/>
  <module name="world" path="world.xml"/>
  <module name="museum" path="museum.xml"/>
</protocol-manifest>
