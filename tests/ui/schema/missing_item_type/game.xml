<protocol name="game">
  <struct name="Ping"/>
  <message id="1" name="Net.watch" direction="c2s" request="Ping" item="Update"/>
  <message id="2" name="Net.stream" direction="c2s" kind="stream" request="Ping"/>
</protocol>
