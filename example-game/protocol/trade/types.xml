<protocol name="trade">
  <struct name="Goods" doc="What one side puts into a trade.">
    <field id="1" name="gold" type="uint32"/>
    <field id="2" name="item" type="string"><validate maxLength="24"/></field>
    <field id="3" name="count" type="uint16"/>
  </struct>

  <struct name="Offer">
    <field id="1" name="sender" type="entity[Avatar]"/>
    <field id="2" name="gives" type="Goods"/>
    <field id="3" name="wants" type="Goods"/>
  </struct>

  <struct name="Offered"/>

  <struct name="Receipt">
    <field id="1" name="number" type="uint32" doc="How many offers the avatar has now accepted."/>
  </struct>

  <enum name="TradeError">
    <item name="NoPartner" value="1"/>
    <item name="NoSuchOffer" value="2"/>
    <item name="TooPoor" value="3"/>
    <item name="NoRoom" value="4"/>
  </enum>
</protocol>
