<!-- Every kind of change from shop_old that is safe. -->
<protocol>
  <enum name="Size"><item name="Small" value="0"/><item name="Big" value="1"/><item name="Huge" value="2"/></enum>
  <struct name="Purchase">
    <field id="1" name="article" type="string"><validate maxLength="40"/></field>
    <reserved id="2"/>
    <field id="3" name="size" type="Size"/>
    <field id="4" name="extras" type="list[uint32]" packed="false"/>
    <field id="5" name="count" type="uint8" default="1"/>
  </struct>
  <message id="1" name="Shop.buy" direction="c2s" request="Purchase" response="Purchase"/>
  <reserved route="2"/>
  <message id="3" name="Shop.advertise" direction="s2c" request="Purchase"/>
</protocol>
