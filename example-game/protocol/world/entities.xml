<protocol name="world">
  <struct name="Stack" keepUnknown="true" doc="Items of one kind in a bag.">
    <field id="1" name="name" type="string"/>
    <field id="2" name="count" type="uint16"/>
  </struct>

  <component name="Combat">
    <property name="hp" type="uint16" side="cell" visible="all" default="30"/>
    <property name="power" type="uint16" side="cell" visible="owner" persistent="true" default="10"/>

    <method name="attack" side="cell" callers="owner">
      <field id="1" name="target" type="entity[Monster]"/>
    </method>
    <method name="suffer" side="cell">
      <field id="1" name="attacker" type="entity[Avatar]" doc="Nothing, if a monster bites."/>
      <field id="2" name="damage" type="uint16"/>
    </method>
    <method name="onHit" side="client">
      <field id="1" name="damage" type="uint16"/>
    </method>
  </component>

  <entity name="Avatar">
    <volatile position="true" yaw="true"/>
    <slot name="combat" type="Combat"/>
    <property name="name" type="string" side="cell" visible="all" persistent="true" index="key"/>
    <property name="level" type="uint16" side="cell" visible="all" persistent="true" default="1"/>
    <property name="bag" type="list[Stack]" side="base" visible="owner" persistent="true"/>
    <property name="gold" type="uint32" side="base" visible="owner" persistent="true" index="plain"/>
    <property name="trades" type="uint32" side="base" visible="owner" persistent="true" doc="How many offers it has accepted."/>
    <property name="offers" type="list[trade.Offer]" side="base" visible="owner" doc="The latest from each player."/>
    <property name="parcels" type="list[trade.Goods]" side="base" persistent="true"
              doc="What has come from another node while it had no room."/>
    <property name="isCompanion" type="bool" side="base" doc="Whether a node's bot plays it. It is not stored, so it ends with the session."/>
    <property name="doorstep" type="common.Vector3" side="cell" optional="true" persistent="true"
              doc="While it is in a dungeon, where it stood in the meadow."/>
    <property name="goal" type="common.Vector3" side="cell"/>
    <property name="speed" type="float" side="cell"/>

    <method name="stow" side="base">
      <field id="1" name="item" type="string"/>
    </method>
    <method name="offer" side="base" callers="owner" response="trade.Offered" error="trade.TradeError"
            doc="Shows a player an offer. It moves nothing.">
      <field id="1" name="partner" type="entity[Avatar]"/>
      <field id="2" name="gives" type="trade.Goods"/>
      <field id="3" name="wants" type="trade.Goods"/>
    </method>
    <method name="accept" side="base" callers="owner" request="trade.Offer" response="trade.Receipt" error="trade.TradeError"
            doc="Makes the trade, or begins it if the sender is on another node. The answer comes once that is in the database."/>

    <method name="showOffer" side="base" request="trade.Offer"/>
    <method name="settle" side="base" durable="true" error="trade.TradeError" doc="Has the sender of an offer do its half.">
      <field id="1" name="held" type="trade.Goods" doc="What the accepter has paid."/>
      <field id="2" name="wanted" type="trade.Goods"/>
      <field id="3" name="accepter" type="row[Avatar]"/>
    </method>
    <method name="deliver" side="base" durable="true" doc="Ends a trade for its accepter.">
      <field id="1" name="held" type="trade.Goods" doc="What the sender of the offer has paid."/>
    </method>

    <method name="enterDungeon" side="cell" callers="owner" perSecond="1"/>
    <method name="goHome" side="cell" callers="owner" doc="Leaves the dungeon, and heals."/>
    <method name="onVictory" side="cell"/>
  </entity>

  <entity name="Monster">
    <volatile position="true" yaw="true"/>
    <slot name="combat" type="Combat"/>
    <property name="kind" type="string" side="cell" visible="all"/>
    <property name="treasure" type="string" side="cell"/>

    <method name="loot" side="cell" callers="viewers" doc="Takes the treasure from its corpse."/>
    <method name="bite" side="cell">
      <field id="1" name="prey" type="entity[Avatar]"/>
    </method>
  </entity>

  <entity name="Lair" doc="Stocks its space with monsters. No client sees it.">
    <method name="breed" side="cell"/>
  </entity>
</protocol>
