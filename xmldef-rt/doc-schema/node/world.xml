<protocol name="world">
  <entity name="Avatar">
    <volatile position="true" yaw="true"/>
    <property name="name" type="string" side="cell" visible="all" persistent="true" index="key" ignoreCase="true"/>
    <property name="gold" type="uint64" side="base" visible="owner" persistent="true" default="100" index="plain"/>

    <method name="give" side="base" callers="owner" response="Done" error="Refusal">
      <field id="1" name="to" type="row[Avatar]"/>
      <field id="2" name="gold" type="uint64"/>
    </method>
    <method name="receive" side="base" response="Done"><field id="1" name="gold" type="uint64"/></method>
  </entity>

  <struct name="Done"/>
  <enum name="Refusal"><item name="TooPoor" value="1"/></enum>

  <struct name="Login"><field id="1" name="name" type="string"><validate minLength="1" maxLength="24"/></field></struct>
  <message id="1" name="Account.login" direction="client_to_server" requiresAuth="false" request="Login" response="Done"/>
</protocol>
