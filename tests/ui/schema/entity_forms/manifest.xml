<protocol-manifest name="game" version="1" packageId="game" codeNamespace="Game">
  <module name="game" path="game.xml"/>
  <entities path="scripts" dialect="kbengine"/>
</protocol-manifest>
