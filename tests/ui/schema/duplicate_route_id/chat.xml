<protocol name="chat">
  <message id="16" name="Chat.ping" direction="c2s" request="game.Ping"/>
</protocol>
