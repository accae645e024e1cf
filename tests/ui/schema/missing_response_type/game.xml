<protocol name="game">
  <struct name="Ping"/>
  <message id="1" name="Net.ping" direction="c2s" request="Ping" response="Pong"/>
  <message id="2" name="Net.call" direction="c2s" kind="call" request="Ping" response=""/>
</protocol>
