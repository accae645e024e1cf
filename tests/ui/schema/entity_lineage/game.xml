<protocol name="game">
  <entity name="Egg" extends="Hen"/>
  <entity name="Hen" extends="Egg"/>
  <entity name="Unit" abstract="true" renamedFrom="Thing"/>
  <entity name="Avatar" extends="Unti"/>
  <component name="Combat" abstract="true"/>
  <entity name="Monster" extends="Combat">
    <slot name="combat" type="Combat"/>
    <slot name="rider" type="Avatar"/>
  </entity>
  <component name="monster"/>
</protocol>
