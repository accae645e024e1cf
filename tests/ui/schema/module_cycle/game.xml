<protocol name="game">
  <struct name="Hero">
    <field id="1" name="bag" type="items.Bag"/>
  </struct>
</protocol>
