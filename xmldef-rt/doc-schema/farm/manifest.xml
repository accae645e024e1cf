<protocol-manifest name="farm" version="0.1.0" packageId="farm" codeNamespace="Farm.Protocol" requiresAuth="true">
  <module name="farm" path="farm.xml"/>
</protocol-manifest>
