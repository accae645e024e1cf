<protocol-manifest name="game" version="0.1.0" packageId="game" codeNamespace="Game.Protocol"
                   xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
                   xsi:noNamespaceSchemaLocation="../xmldef.xsd">
  <module name="avatar" path="avatar"/>
</protocol-manifest>
