<protocol name="chat">
  <enum name="Channel">
    <item name="World" value="0"/>
    <item name="Guild" value="1"/>
  </enum>

  <struct name="Say">
    <field id="1" name="text" type="string"><validate maxLength="200"/></field>
    <field id="2" name="channel" type="Channel"/>
  </struct>

  <struct name="Receipt" keepUnknown="true">
    <field id="1" name="listeners" type="uint32"/>
  </struct>

  <message id="0x3001" name="Chat.say" direction="c2s" request="Say" response="Receipt"/>
</protocol>
