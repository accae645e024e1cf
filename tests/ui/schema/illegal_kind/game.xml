<protocol name="game">
  <struct name="Ping"/>
  <message id="1" name="Net.ping" direction="c2s" kind="rpc" request="Ping"/>
</protocol>
