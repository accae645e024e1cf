<protocol-manifest name="realm" version="1.0.0" packageId="realm" codeNamespace="Realm">
  <module name="realm" path="realm.xml"/>
</protocol-manifest>
