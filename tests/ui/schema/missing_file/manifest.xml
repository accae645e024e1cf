<protocol-manifest name="game" version="1" packageId="game" codeNamespace="Game">
  <module name="game" path="gmae.xml"/>
</protocol-manifest>
