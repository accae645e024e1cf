<protocol-manifest name="awkward" version="1.0.0" packageId="awkward" codeNamespace="Tests.Awkward">
  <module name="core" path="core.xml"/>
  <module name="type" path="type.xml"/>
  <module name="routes" path="routes.xml"/>
  <module name="Self" path="texts.xml"/>
  <module name="system" path="system.xml"/>
</protocol-manifest>
