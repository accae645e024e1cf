<protocol-manifest name="courier" version="1.0.0" packageId="courier" codeNamespace="Courier">
  <module name="post" path="post.xml"/>
</protocol-manifest>
