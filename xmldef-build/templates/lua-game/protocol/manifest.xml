<protocol-manifest name="game" version="0.1.0" packageId="game" codeNamespace="Game.Protocol" requiresAuth="true"
                   xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
                   xsi:noNamespaceSchemaLocation="../xmldef.xsd">
  <module name="login" path="login.xml"/>
  <module name="world" path="world.xml"/>
</protocol-manifest>
