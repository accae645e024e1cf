<protocol-manifest name="features" version="1.0.0" packageId="features" codeNamespace="Tests.Features" requiresAuth="true">
  <module name="base" path="base.xml"/>
  <module name="shapes" path="shapes.xml"/>
  <module name="rules" path="rules.xml"/>
  <module name="service" path="service.xml"/>
</protocol-manifest>
