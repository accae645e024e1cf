<protocol name="game">
  <struct name="Ping"/>
  <reserved route="0x20"/>
  <message id="32" name="Net.ping" direction="c2s" request="Ping"/>
</protocol>
