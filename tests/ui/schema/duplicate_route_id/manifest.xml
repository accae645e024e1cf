<protocol-manifest name="game" version="1" packageId="game" codeNamespace="Game">
  <module name="game" path="game.xml"/>
  <module name="chat" path="chat.xml"/>
</protocol-manifest>
