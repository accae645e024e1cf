<protocol>
  <struct name="Offer">
    <field id="1" name="item" type="entities.ITEM"/>
    <field id="2" name="price" type="entities.GOLD"/>
  </struct>
  <message id="1" name="Market.offer" direction="server_to_client" request="Offer"/>
</protocol>
