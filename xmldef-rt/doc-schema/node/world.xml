<protocol name="world">
  <entity name="Avatar">
    <volatile position="true" yaw="true"/>
    <property name="name" type="string" side="cell" visible="all" persistent="true" index="key" ignoreCase="true"/>
    <property name="gold" type="uint64" side="base" visible="owner" persistent="true" default="100" index="plain"/>

    <method name="give" side="base" callers="owner" perSecond="5">
      <field id="1" name="to" type="row[Avatar]"/>
      <field id="2" name="gold" type="uint64"/>
    </method>
    <method name="onGiven" side="client"><field id="1" name="succeeded" type="bool"/></method>
  </entity>

  <struct name="Done"/>
  <struct name="Login"><field id="1" name="name" type="string"><validate minLength="1" maxLength="24"/></field></struct>
  <message id="1" name="Account.login" direction="client_to_server" requiresAuth="false" request="Login" response="Done"/>
</protocol>
