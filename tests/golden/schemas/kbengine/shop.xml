<protocol name="shop">
  <struct name="Offer"><field id="1" name="item" type="entities.ITEM"/></struct>
  <message id="1" name="Shop.offer" direction="s2c" request="Offer"/>
</protocol>
