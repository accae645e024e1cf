<protocol name="login"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:noNamespaceSchemaLocation="../xmldef.xsd">
  <struct name="LoginRequest">
    <field id="1" name="name" type="string"><validate minLength="1" maxLength="24"/></field>
    <field id="2" name="password" type="string"><validate minLength="8" maxLength="128"/></field>
  </struct>

  <struct name="LoginReply"/>

  <enum name="LoginError">
    <item name="WrongPassword" value="1"/>
  </enum>

  <message id="0x0101" name="Login.enter" direction="client_to_server" requiresAuth="false"
           request="LoginRequest" response="LoginReply" error="LoginError"/>
</protocol>
