<protocol-manifest name="features" version="1.0.0" packageId="features" codeNamespace="Fuzz">
  <module name="base" path="../../schemas/features/base.xml"/>
  <module name="shapes" path="../../schemas/features/shapes.xml"/>
  <module name="runs" path="runs.xml"/>
</protocol-manifest>
