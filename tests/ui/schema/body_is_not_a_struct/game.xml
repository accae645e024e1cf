<protocol name="game">
  <struct name="Ping"/>
  <message id="1" name="Net.ping" direction="c2s" request="int32" response="list[Ping]"/>
</protocol>
