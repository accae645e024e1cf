<protocol name="shop">
  <enum name="Rarity">
    <item name="Common" value="0"/>
    <item name="Rare" value="1"/>
    <item name="Epic" value="5"/>
  </enum>

  <struct name="Item">
    <field id="1" name="count" type="uint32"><validate max="1000"/></field>
    <field id="2" name="rarity" type="Rarity"/>
    <field id="3" name="maker" type="row[Avatar]"/>
  </struct>

  <struct name="Order">
    <field id="1" name="name" type="string"><validate minLength="1" maxLength="24"/></field>
    <field id="2" name="item" type="Item"/>
  </struct>

  <struct name="Receipt"><field id="1" name="price" type="uint32"/></struct>

  <enum name="Refusal">
    <item name="TooPoor" value="1"/>
    <item name="SoldOut" value="2"/>
  </enum>

  <struct name="Shortage"><field id="1" name="missing" type="uint32"/></struct>

  <struct name="Sighting"><field id="1" name="units" type="list[entity[Unit]]"/></struct>
  <message id="1" name="Shop.report" direction="client_to_server" request="Sighting"/>
</protocol>
