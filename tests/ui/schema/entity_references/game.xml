<protocol name="game">
  <struct name="Grudge"><field id="1" name="foe" type="entity[Avatar]"/></struct>
  <component name="Combat"/>
  <entity name="Avatar">
    <property name="target" type="entity[Avatar]" side="cell" persistent="true"/>
    <property name="grudges" type="list[Grudge]" side="cell" persistent="true"/>
    <property name="pet" type="entity[Avtar]" side="cell"/>
    <property name="friend" type="Avatar" side="cell"/>
    <property name="combat" type="row[Combat]" side="cell"/>
    <property name="rival" type="row[Avatar]" side="cell" default="1"/>
  </entity>
</protocol>
