<protocol name="items">
  <struct name="Bag">
    <field id="1" name="owners" type="list[game.Hero]"/>
  </struct>
</protocol>
