<protocol name="world">
  <component name="Combat">
    <property name="hp" type="int32" side="cell" visible="all" default="100"/>
    <method name="hurt" side="cell"><field id="1" name="damage" type="int32"/></method>
  </component>

  <entity name="Hero">
    <volatile position="true" yaw="true"/>
    <slot name="combat" type="Combat"/>
    <property name="name" type="string" side="base" visible="owner" persistent="true" index="key">
      <validate maxLength="8"/>
    </property>
    <property name="gold" type="uint32" side="base" visible="owner" persistent="true" index="plain"><validate max="1000"/></property>
    <property name="luck" type="float" side="base"/>
    <property name="isBrave" type="bool" side="base"/>
    <property name="mood" type="Refusal" side="base"/>
    <property name="title" type="string" side="base" optional="true"/>
    <property name="type" type="uint64" side="base"/>
    <property name="bag" type="map[string,Item]" side="base" visible="owner" persistent="true"/>
    <property name="quiver" type="list[Item]" side="base" visible="owner" persistent="true"><validate maxItems="4"/></property>
    <property name="scores" type="list[int32]" side="base"/>
    <property name="held" type="Item" side="base" optional="true"/>

    <method name="run" side="base" callers="owner" request="Text" response="Text" error="Refusal"/>
    <method name="post" side="base" request="Text"/>
    <method name="act" side="cell" request="Text" response="Text"/>
    <method name="stow" side="base"><field id="1" name="items" type="list[Item]"/></method>
    <method name="onSaid" side="client" request="Text"/>
  </entity>

  <entity name="Bank">
    <property name="loans" type="uint32" side="base" persistent="true"/>
    <method name="lend" side="base" response="Text" error="Refusal">
      <field id="1" name="hero" type="entity[Hero]"/>
      <field id="2" name="gold" type="uint32"/>
    </method>
  </entity>

  <entity name="Beast" abstract="true">
    <property name="trail" type="string" side="cell"/>
    <method name="growl" side="cell"/>
  </entity>
  <entity name="Wolf" extends="Beast"><method name="howl" side="cell"/></entity>
  <entity name="Cub" extends="Wolf"/>

  <struct name="Item">
    <field id="1" name="count" type="uint8"><validate max="99"/></field>
    <field id="2" name="marks" type="list[string]"/>
    <oneof name="charm">
      <field id="3" name="rune" type="string"/>
      <field id="4" name="gem" type="uint32"/>
    </oneof>
  </struct>
  <struct name="Text"><field id="1" name="text" type="string"/></struct>
  <enum name="Refusal"><item name="None" value="0"/><item name="TooPoor" value="1"/></enum>

  <message id="1" name="Script.run" direction="client_to_server" request="Text" response="Text"/>
  <message id="2" name="Script.showItem" direction="server_to_client" request="Item"/>
</protocol>
