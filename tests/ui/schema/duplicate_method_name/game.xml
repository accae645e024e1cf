<protocol name="game">
  <struct name="Ping"/>
  <message id="1" name="Net.ping" direction="c2s" request="Ping"/>
  <message id="2" name="Net.ping" direction="c2s" request="Ping"/>
</protocol>
