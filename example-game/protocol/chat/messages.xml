<protocol name="chat">
  <struct name="Say">
    <oneof name="content">
      <field id="1" name="text" type="string"><validate minLength="1" maxLength="200"/></field>
      <field id="2" name="ping" type="common.Vector3" doc="A place marked on the map."/>
    </oneof>
  </struct>

  <struct name="Heard">
    <field id="1" name="speaker" type="string"/>
    <field id="2" name="said" type="Say"/>
  </struct>

  <message id="0x0301" name="Chat.say" direction="client_to_server" request="Say"/>
  <message id="0x0302" name="Chat.heard" direction="server_to_client" request="Heard"/>
</protocol>
