<protocol>
  <enum name="Size"><item name="Small" value="0"/><item name="Large" value="1"/></enum>
  <struct name="Order">
    <field id="1" name="item" type="string"><validate maxLength="4"/></field>
    <field id="2" name="coupon" type="string"/>
    <field id="3" name="size" type="Size"/>
    <field id="4" name="extras" type="list[uint32]"/>
  </struct>
  <message id="1" name="Shop.order" direction="c2s" request="Order" response="Order"/>
  <message id="2" name="Shop.haggle" direction="c2s" request="Order" response="Order"/>
</protocol>
