<protocol name="game">
  <component name="Combat">
    <property name="serial" type="uint32" side="cell" persistent="true" index="key"/>
  </component>
  <entity name="Avatar">
    <property name="name" type="string" side="base" persistent="true" index="key"/>
    <property name="email" type="string" side="base" persistent="true" index="key"/>
    <property name="level" type="uint32" side="base" index="plain"/>
    <property name="tags" type="list[string]" side="base" persistent="true" index="plain"/>
    <property name="motto" type="string" side="base" persistent="true" ignoreCase="true"/>
    <property name="rank" type="uint32" side="base" persistent="true" index="unique" ignoreCase="true"/>
  </entity>
  <entity name="Guild">
    <property name="name" type="string" side="base" persistent="true" index="key" optional="true"/>
  </entity>
</protocol>
