<protocol name="inventory">
  <struct name="Item">
    <field id="1" name="name" type="string"/>
    <field id="2" name="count" type="uint16" default="1"/>
  </struct>

  <struct name="OpenBag"/>

  <struct name="Bag">
    <field id="1" name="items" type="list[Item]"/>
    <field id="2" name="currencies" type="map[string,uint32]"/>
  </struct>

  <struct name="Loot">
    <field id="1" name="chests" type="uint8"><validate min="1" max="10"/></field>
  </struct>

  <message id="0x0401" name="Bag.open" direction="client_to_server" request="OpenBag" response="Bag"/>
  <message id="0x0402" name="Bag.loot" direction="client_to_server" request="Loot" item="Item"
           doc="Opens chests, and yields each find as it goes into the bag."/>
</protocol>
