<protocol name="realm">
  <entity name="Unit" abstract="true">
    <volatile position="true" yaw="true"/>
    <property name="hp" type="uint32" side="cell" visible="all" persistent="true" default="100"/>
  </entity>

  <entity name="Monster" extends="Unit">
    <method name="heal" side="cell"/>
  </entity>

  <entity name="Avatar" extends="Unit">
    <property name="name" type="string" side="cell" visible="all" persistent="true" index="key" ignoreCase="true"/>
    <property name="score" type="uint32" side="base" visible="owner" persistent="true" index="plain"/>
    <property name="bag" type="map[uint32,uint32]" side="base" visible="owner" persistent="true"/>
    <method name="walk" side="cell" callers="owner"><field id="1" name="heading" type="float"/></method>
    <method name="loot" side="base" callers="owner" request="Number" response="Number"/>
  </entity>

  <struct name="Number"><field id="1" name="value" type="uint32"/></struct>
  <message id="1" name="Realm.login" direction="c2s" request="Number" response="Number"/>
</protocol>
