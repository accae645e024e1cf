<protocol name="ladder">
  <entity name="Player">
    <property name="name" type="string" side="base" persistent="true" index="key" ignoreCase="true"/>
    <property name="score" type="uint32" side="base" persistent="true" index="plain"/>
    <property name="bag" type="list[uint32]" side="base" persistent="true"/>
  </entity>
</protocol>
