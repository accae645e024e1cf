<protocol-manifest name="bench" version="1.0.0" packageId="bench" codeNamespace="Bench">
  <module name="workloads" path="workloads.xml"/>
  <module name="shapes" path="shapes.xml"/>
</protocol-manifest>
