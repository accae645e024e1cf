<protocol name="world">
  <struct name="Note">
    <field id="1" name="tag" type="uint32"><validate max="1000000"/></field>
    <field id="2" name="padding" type="bytes"/>
  </struct>

  <component name="Bell">
    <property name="rings" type="uint32" side="cell"/>
    <method name="ring" side="cell"/>
  </component>

  <entity name="Clock">
    <slot name="bell" type="Bell"/>
    <property name="fired" type="list[uint32]" side="base" persistent="true"/>
    <property name="timer" type="uint64" side="base" persistent="true"/>
    <property name="chimed" type="list[uint32]" side="cell"/>
    <method name="fire" side="base" request="Note"/>
    <method name="wind" side="base"/>
    <method name="chime" side="cell" request="Note"/>
  </entity>

  <entity name="Unit" abstract="true">
    <property name="guests" type="uint32" side="cell"/>
  </entity>

  <entity name="Guard" extends="Unit"><slot name="bell" type="Bell"/></entity>

  <entity name="Parcel">
    <property name="weight" type="uint32" side="cell"/>
  </entity>
</protocol>
