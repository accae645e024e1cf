<protocol name="world">
  <entity name="Unit" abstract="true">
    <volatile position="true" yaw="true"/>
    <property name="hp" type="int32" side="cell" visible="all" persistent="true" default="100"/>
  </entity>

  <entity name="Avatar" extends="Unit">
    <property name="name" type="string" side="cell" visible="all" persistent="true" index="key" ignoreCase="true">
      <validate maxLength="24"/>
    </property>
    <property name="gold" type="uint32" side="base" visible="owner" persistent="true" index="plain"/>
    <property name="bag" type="map[string,uint32]" side="base" visible="owner" persistent="true"/>
    <property name="friends" type="list[row[Avatar]]" side="base" persistent="true"/>
    <property name="target" type="entity[Unit]" side="cell"/>

    <method name="say" side="cell" callers="owner" perSecond="5">
      <field id="1" name="text" type="string"><validate maxLength="200"/></field>
    </method>
    <method name="buy" side="base" callers="owner" request="Order" response="Receipt" error="Refusal"/>
    <method name="onSaid" side="client"><field id="1" name="text" type="string"/></method>
  </entity>

  <struct name="Order"><field id="1" name="item" type="string"/></struct>
  <struct name="Receipt"><field id="1" name="price" type="uint32"/></struct>
  <enum name="Refusal"><item name="TooPoor" value="1"/></enum>
</protocol>
