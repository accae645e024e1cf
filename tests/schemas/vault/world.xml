<protocol name="world">
  <component name="Combat">
    <property name="hp" type="uint32" side="cell" visible="all" default="100"/>
    <method name="hurt" side="cell"><field id="1" name="damage" type="uint32"/></method>
  </component>

  <entity name="Person" abstract="true">
    <property name="name" type="string" side="base" visible="owner" persistent="true" index="key" ignoreCase="true"/>
  </entity>

  <entity name="Avatar" extends="Person">
    <slot name="combat" type="Combat"/>
    <property name="passwordHash" type="string" side="base" persistent="true"/>
    <property name="mood" type="string" side="base"/>
    <property name="gold" type="uint32" side="base" visible="owner" persistent="true"><validate max="1000"/></property>
    <property name="bag" type="map[string,uint32]" side="base" visible="owner" persistent="true"/>
    <property name="orders" type="list[Order]" side="base" persistent="true"/>

    <method name="buy" side="base" callers="owner" request="Order" response="Receipt" error="Refusal"/>
    <method name="stumble" side="base"/>
    <method name="onSaid" side="client"><field id="1" name="text" type="string"/></method>
  </entity>

  <struct name="Order"><field id="1" name="item" type="string"/></struct>
  <struct name="Receipt"><field id="1" name="price" type="uint32"/></struct>
  <enum name="Refusal"><item name="TooPoor" value="1"/></enum>

  <struct name="Text"><field id="1" name="text" type="string"/></struct>
  <message id="1" name="Script.run" direction="client_to_server" request="Text" response="Text"/>
</protocol>
