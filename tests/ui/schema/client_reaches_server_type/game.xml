<protocol name="game">
  <struct name="Profile">
    <field id="1" name="accounts" type="list[Account]"/>
  </struct>
  <struct name="Account">
    <field id="1" name="secret" type="vault.Secret"/>
  </struct>
  <message id="1" name="Login.profile" direction="s2c" request="Profile"/>
</protocol>
