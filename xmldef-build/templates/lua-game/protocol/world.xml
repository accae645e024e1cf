<protocol name="world"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:noNamespaceSchemaLocation="../xmldef.xsd">
  <entity name="Avatar">
    <volatile position="true"/>

    <property name="name" type="string" side="cell" visible="all" persistent="true" index="key" ignoreCase="true"/>
    <property name="passwordHash" type="string" side="base" persistent="true" doc="No client sees it."/>
    <property name="gold" type="uint32" side="base" visible="owner" persistent="true"/>
    <property name="energy" type="uint32" side="base" visible="owner" persistent="true" default="3"/>

    <method name="step" side="cell" callers="owner" perSecond="20">
      <field id="1" name="x" type="float"><validate min="-1" max="1"/></field>
      <field id="2" name="z" type="float"><validate min="-1" max="1"/></field>
    </method>
    <method name="dig" side="base" callers="owner" response="Find" error="DigError"/>
    <method name="recover" side="base" doc="Only the server calls it, from a timer."/>
  </entity>

  <struct name="Find">
    <field id="1" name="gold" type="uint32"/>
  </struct>

  <enum name="DigError">
    <item name="TooTired" value="1"/>
  </enum>
</protocol>
