<protocol name="world">
  <enum name="Refusal"><item name="TooPoor" value="1"/></enum>
  <struct name="Order"><field id="1" name="seller" type="row[Avatar]"/></struct>

  <component name="Combat">
    <property name="hp" type="uint32" side="cell" visible="all" persistent="true" default="100"/>
  </component>

  <entity name="Unit" abstract="true">
    <volatile position="true" yaw="true"/>
    <detail name="near" radius="10" hysteresis="2"/>
    <slot name="combat" type="Combat"/>
    <property name="emote" type="string" side="cell" visible="others" detail="near"/>
    <method name="greet" side="cell" callers="viewers" perSecond="2">
      <field id="1" name="text" type="string"><validate maxLength="200"/></field>
    </method>
  </entity>

  <entity name="Avatar" extends="Unit" renamedFrom="Hero" doc="A player.">
    <property name="name" type="string" side="cell" visible="all" persistent="true" index="key" ignoreCase="true">
      <validate maxLength="24"/>
    </property>
    <property name="bag" type="map[string,Order]" side="base" visible="owner" persistent="true" renamedFrom="sack"/>
    <property name="target" type="entity[Unit]" side="cell" visible="owner"/>
    <method name="buy" side="base" callers="owner" request="Order" response="Order" error="Refusal"/>
    <method name="onSold" side="client"/>
    <reserved name="score"/>
  </entity>

  <entity name="Monster" extends="Unit"/>
  <reserved name="Pet"/>
</protocol>
