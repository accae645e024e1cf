<protocol name="game">
  <struct name="Ping"/>
  <message id="1" name="Net.ping" direction="client_to_sever" request="Ping"/>
  <message id="2" name="Net.pong" direction="up" request="Ping"/>
</protocol>
