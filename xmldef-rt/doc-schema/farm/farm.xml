<protocol name="farm">
  <entity name="Farmer">
    <property name="name" type="string" side="base" visible="owner" persistent="true" index="key" ignoreCase="true"/>
    <property name="passwordHash" type="string" side="base" persistent="true"/>
    <property name="gold" type="uint32" side="base" visible="owner" persistent="true" default="20"/>
    <property name="growing" type="uint32" side="base" visible="owner" persistent="true"/>

    <method name="sow" side="base" callers="owner" request="Seeds" response="Done" error="Refusal"/>
    <method name="harvest" side="base" request="Seeds"/>
  </entity>

  <message id="1" name="Farm.enter" direction="client_to_server" requiresAuth="false"
           request="Login" response="Done" error="Refusal"/>
  <message id="2" name="Farm.give" direction="client_to_server" request="Gift" response="Done" error="Refusal"/>

  <struct name="Login">
    <field id="1" name="name" type="string"><validate minLength="1" maxLength="24"/></field>
    <field id="2" name="password" type="string"><validate minLength="8" maxLength="128"/></field>
  </struct>
  <struct name="Seeds">
    <field id="1" name="count" type="uint32"><validate min="1" max="100"/></field>
  </struct>
  <struct name="Gift">
    <field id="1" name="to" type="string"><validate maxLength="24"/></field>
    <field id="2" name="gold" type="uint32"/>
  </struct>
  <struct name="Done"/>

  <enum name="Refusal">
    <item name="WrongPassword" value="1"/>
    <item name="TooPoor" value="2"/>
    <item name="NoSuchFarmer" value="3"/>
    <item name="TooRich" value="4"/>
  </enum>
</protocol>
