<!-- The schema of the examples in this crate's documentation. -->
<protocol-manifest name="docs" version="1.0.0" packageId="docs" codeNamespace="Docs">
  <module name="chat" path="chat.xml"/>
</protocol-manifest>
