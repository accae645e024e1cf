<protocol name="game">
  <struct name="Move"/>
  <struct name="Say">
    <field id="1" name="text" type="string"/>
  </struct>
  <message id="1" name="Avatar.move" direction="c2s" request="Move"/>
  <message id="2" name="Chat.heard" direction="s2c" request="Say"/>
  <message id="3" name="World.sync" direction="s2s" request="Move"/>
</protocol>
