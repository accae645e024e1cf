<protocol name="game">
  <struct name="Hero">
    <field id="1" name="hp" type="int23"/>
  </struct>
  <message id="1" name="Hero.spawn" direction="c2s" request="Hero"/>
</protocol>
