<protocol-manifest name="conformance" version="1.0.0" packageId="conformance" codeNamespace="Tests.Conformance">
  <module name="runner" path="runner.xml"/>
  <module name="proto3" path="proto3.xml"/>
</protocol-manifest>
