<protocol name="game">
  <struct name="Ping"/>
  <message id="1" name="Net.a" direction="c2s" kind="send" request="Ping" response="Ping"/>
  <message id="2" name="Net.b" direction="c2s" request="Ping" response="Ping" item="Ping"/>
  <message id="3" name="Net.c" direction="c2s" request="Ping" error="Ping"/>
</protocol>
