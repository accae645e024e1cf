<protocol name="world">
  <component name="Combat" doc="Whatever fights has one.">
    <property name="hp" type="uint32" side="cell" visible="all" default="100"/>
    <property name="power" type="uint16" side="cell" visible="owner" persistent="true" default="10"/>
    <method name="strike" side="cell" callers="owner" response="Blow">
      <field id="1" name="target" type="entity[Unit]"><validate required="true"/></field>
    </method>
    <method name="onHit" side="client"><field id="1" name="damage" type="uint32"/></method>
  </component>

  <struct name="Blow"><field id="1" name="damage" type="uint32"/></struct>

  <entity name="Unit" abstract="true">
    <volatile position="true" yaw="true"/>
    <detail name="near" radius="10" hysteresis="2"/>
    <slot name="combat" type="Combat"/>
    <property name="emote" type="string" side="cell" visible="others" detail="near"/>
    <method name="greet" side="cell" callers="viewers" perSecond="2">
      <oneof name="how">
        <field id="1" name="words" type="string"/>
        <field id="2" name="gift" type="shop.Item"/>
      </oneof>
    </method>
    <method name="onGreeted" side="client" request="shop.Item"/>
  </entity>

  <entity name="Avatar" extends="Unit" doc="A player's character.">
    <property name="name" type="string" side="cell" visible="all" persistent="true" index="key" ignoreCase="true">
      <validate maxLength="24"/>
    </property>
    <property name="gold" type="uint32" side="base" visible="owner" persistent="true" renamedFrom="coins" doc="In coins.">
      <validate max="1000000"/>
    </property>
    <property name="bag" type="map[string,shop.Item]" side="base" visible="owner" persistent="true"/>
    <property name="target" type="entity[Unit]" side="cell" visible="owner"/>
    <property name="friends" type="list[row[Avatar]]" side="base" persistent="true"/>
    <property name="guild" type="row[Guild]" side="base" visible="owner" persistent="true" index="plain"/>
    <method name="say" side="cell" callers="owner" doc="Tells all who are near.">
      <field id="1" name="text" type="string"><validate maxLength="200"/></field>
    </method>
    <method name="buy" side="base" callers="owner" request="shop.Order" response="shop.Receipt" error="shop.Refusal"/>
    <method name="sell" side="base" callers="owner" request="shop.Order" response="shop.Receipt"/>
    <method name="pay" side="base" response="shop.Receipt" error="shop.Shortage">
      <field id="1" name="amount" type="uint32"/>
    </method>
    <method name="onSaid" side="client"><field id="1" name="text" type="string"/></method>
    <reserved name="score"/>
  </entity>

  <entity name="Monster" extends="Unit">
    <property name="loot" type="shop.Item" side="cell"/>
  </entity>

  <entity name="Guild">
    <property name="name" type="string" side="base" persistent="true" index="key"/>
    <property name="shares" type="map[row[Avatar],uint32]" side="base" persistent="true"/>
  </entity>

  <reserved name="Pet"/>
</protocol>
