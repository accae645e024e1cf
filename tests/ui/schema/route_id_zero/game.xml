<protocol name="game">
  <struct name="Ping"/>
  <message id="0" name="Net.ping" direction="c2s" request="Ping"/>
</protocol>
