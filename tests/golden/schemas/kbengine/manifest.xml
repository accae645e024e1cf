<protocol-manifest name="kbengine" version="1" packageId="kbengine" codeNamespace="Golden">
  <module name="shop" path="shop.xml"/>
  <entities path="." dialect="kbengine"/>
</protocol-manifest>
