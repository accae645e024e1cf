<protocol name="game">
  <struct name="Ping"/>
  <message id="0x10" name="Net.ping" direction="c2s" request="Ping"/>
</protocol>
