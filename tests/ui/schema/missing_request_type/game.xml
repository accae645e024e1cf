<protocol name="game">
  <struct name="Ping"/>
  <message id="1" name="Net.ping" direction="c2s" request="Pnig"/>
  <message id="2" name="Net.empty" direction="c2s" request=""/>
  <message id="3" name="Net.none" direction="c2s"/>
</protocol>
