<protocol-manifest name="ruled" version="1" packageId="ruled" codeNamespace="Tests.Ruled">
  <module name="keys" path="keys.xml"/>
</protocol-manifest>
