<protocol name="login">
  <struct name="LoginRequest">
    <field id="1" name="account" type="string"><validate minLength="1" maxLength="24"/></field>
    <field id="2" name="password" type="string"><validate maxLength="64"/></field>
  </struct>

  <struct name="LoginReply">
    <field id="1" name="player_id" type="common.PlayerId"/>
    <field id="2" name="position" type="common.Vector3"/>
  </struct>

  <enum name="LoginError">
    <item name="WrongPassword" value="1"/>
    <item name="AlreadyLoggedIn" value="2"/>
  </enum>

  <message id="0x0101" name="Login.enter" direction="client_to_server" requiresAuth="false"
           request="LoginRequest" response="LoginReply" error="LoginError" timeoutMs="20000"/>
</protocol>
