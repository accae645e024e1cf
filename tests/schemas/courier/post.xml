<protocol name="post">
  <enum name="Trick" doc="What a receiver does once it has taken the gold.">
    <item name="None" value="0"/>
    <item name="Refuse" value="1"/>
    <item name="Panic" value="2"/>
    <item name="BreakRule" value="3"/>
    <item name="Trip" value="4"/>
    <item name="Leave" value="5"/>
    <item name="Bounce" value="6"/>
  </enum>

  <struct name="Refusal"><field id="1" name="why" type="string"/></struct>

  <struct name="Parcel">
    <field id="1" name="gold" type="uint32"/>
    <field id="2" name="serial" type="uint32"/>
    <field id="3" name="trick" type="Trick"/>
    <field id="4" name="from" type="row[Player]"/>
    <field id="5" name="padding" type="string"/>
  </struct>

  <component name="Pouch">
    <property name="coins" type="uint32" side="base" persistent="true"/>
    <method name="fill" side="base" durable="true"><field id="1" name="coins" type="uint32"/></method>
  </component>

  <entity name="Player">
    <property name="name" type="string" side="base" visible="owner" persistent="true" index="key"/>
    <property name="gold" type="uint32" side="base" visible="owner" persistent="true" default="1000"><validate max="1000000"/></property>
    <property name="received" type="list[uint32]" side="base" persistent="true"/>
    <property name="refunded" type="list[uint32]" side="base" persistent="true"/>
    <property name="sent" type="list[uint32]" side="base" persistent="true"/>
    <property name="isClumsy" type="bool" side="base" persistent="true"/>
    <property name="heard" type="string" side="base" persistent="true"/>
    <slot name="pouch" type="Pouch" persistent="true"/>

    <method name="send" side="base" callers="owner">
      <field id="1" name="to" type="row[Player]"/>
      <field id="2" name="parcel" type="Parcel"/>
    </method>
    <method name="pay" side="base" durable="true" request="Parcel" error="Refusal"/>
    <method name="trip" side="base"/>
  </entity>

  <struct name="Text"><field id="1" name="text" type="string"/></struct>
  <message id="1" name="Script.run" direction="client_to_server" requiresAuth="false" request="Text" response="Text" binding="run"/>
</protocol>
