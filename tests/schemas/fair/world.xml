<protocol name="world">
  <component name="Health">
    <property name="hp" type="int32" side="cell" visible="all" persistent="true" default="30"/>
    <method name="hurt" side="cell"><field id="1" name="damage" type="int32"/></method>
    <method name="onHurt" side="client"><field id="1" name="damage" type="int32"/></method>
  </component>

  <entity name="Player">
    <volatile position="true" yaw="true"/>
    <slot name="health" type="Health"/>
    <property name="gold" type="uint32" side="base" visible="owner" persistent="true" default="40"><validate max="70"/></property>
    <property name="bag" type="map[string,Stack]" side="base" visible="owner" persistent="true"/>
    <property name="receipts" type="list[uint32]" side="base" visible="owner" persistent="true"/>

    <method name="buy" side="base" callers="owner" response="Stack" error="Refusal"><field id="1" name="item" type="string"/></method>
    <method name="pay" side="base" callers="owner">
      <field id="1" name="to" type="entity[Player]"/>
      <field id="2" name="gold" type="uint32"/>
    </method>
    <method name="earn" side="base"><field id="1" name="gold" type="uint32"/></method>
    <method name="walk" side="cell" callers="owner">
      <field id="1" name="x" type="float"/>
      <field id="2" name="z" type="float"/>
    </method>
    <method name="dropCoin" side="cell" callers="owner"/>
    <method name="poison" side="cell" callers="owner"/>
  </entity>

  <entity name="Coin">
    <volatile position="true" yaw="true"/>
    <property name="age" type="uint32" side="cell" visible="all"/>
    <method name="rust" side="cell"/>
  </entity>

  <struct name="Stack"><field id="1" name="count" type="uint32"/></struct>
  <enum name="Refusal"><item name="TooPoor" value="1"/></enum>
</protocol>
