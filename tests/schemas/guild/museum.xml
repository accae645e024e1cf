<protocol name="museum">
  <enum name="Wing" closed="true">
    <item name="East" value="1"/>
    <item name="West" value="2"/>
  </enum>

  <alias name="Tags" type="list[string]"/>

  <struct name="Tree" keepUnknown="true">
    <field id="1" name="label" type="string" default="root"/>
    <field id="2" name="children" type="list[Tree]"/>
    <field id="3" name="next" type="Tree" optional="true"/>
    <oneof name="fruit">
      <field id="4" name="seeds" type="sint32"/>
      <field id="5" name="item" type="shop.Item"/>
      <field id="6" name="tags" type="Tags"/>
    </oneof>
    <field id="7" name="isRipe" type="bool" default="true"/>
    <field id="8" name="wing" type="Wing"/>
  </struct>

  <entity name="Exhibit" doc="Has a property of every type.">
    <volatile position="true" yaw="true" pitch="true" roll="true"/>
    <detail name="close" radius="20" hysteresis="5"/>
    <property name="aBool" type="bool" side="cell" visible="all" persistent="true"/>
    <property name="aInt8" type="int8" side="cell" visible="others" persistent="true"/>
    <property name="aInt16" type="int16" side="base" visible="owner" persistent="true"/>
    <property name="aInt32" type="int32" side="cell" visible="owner" persistent="true"/>
    <property name="aInt64" type="int64" side="cell" visible="all" detail="close" persistent="true"/>
    <property name="aUint8" type="uint8" side="cell" visible="all" persistent="true"/>
    <property name="aUint16" type="uint16" side="cell" visible="others" persistent="true"/>
    <property name="aUint32" type="uint32" side="base" visible="owner" persistent="true"/>
    <property name="aUint64" type="uint64" side="cell" visible="owner" persistent="true"/>
    <property name="aSint32" type="sint32" side="cell" visible="all" detail="close" persistent="true"/>
    <property name="aSint64" type="sint64" side="cell" visible="all" persistent="true"/>
    <property name="aFixed32" type="fixed32" side="cell" visible="others" persistent="true"/>
    <property name="aFixed64" type="fixed64" side="base" visible="owner" persistent="true"/>
    <property name="aSfixed32" type="sfixed32" side="cell" visible="owner" persistent="true"/>
    <property name="aSfixed64" type="sfixed64" side="cell" visible="all" detail="close" persistent="true"/>
    <property name="aFloat" type="float" side="cell" visible="all" persistent="true"/>
    <property name="aDouble" type="double" side="cell" visible="others" persistent="true"/>
    <property name="aString" type="string" side="base" visible="owner" persistent="true"/>
    <property name="aBytes" type="bytes" side="cell" visible="owner" persistent="true"/>
    <property name="isOpen" type="bool" side="cell" visible="all" detail="close" persistent="true" default="true"/>
    <property name="title" type="string" side="cell" visible="all" persistent="true" default="untitled"/>
    <property name="rarity" type="shop.Rarity" side="cell" visible="others" persistent="true" default="Rare"/>
    <property name="wing" type="Wing" side="base" visible="owner" persistent="true"/>
    <property name="maybe" type="int32" side="cell" visible="owner" persistent="true" optional="true"/>
    <property name="maybeTags" type="Tags" side="cell" visible="all" detail="close" persistent="true" optional="true"/>
    <property name="maybeItem" type="shop.Item" side="cell" visible="all" persistent="true" optional="true"/>
    <property name="tree" type="Tree" side="cell" visible="others" persistent="true"/>
    <property name="trees" type="list[Tree]" side="base" visible="owner" persistent="true"/>
    <property name="tags" type="Tags" side="cell" visible="owner" persistent="true" deprecated="true"/>
    <property name="numbers" type="list[sint64]" side="cell" visible="all" detail="close" persistent="true" packed="false"/>
    <property name="grid" type="list[list[double]]" side="cell" visible="all" persistent="true"/>
    <property name="wings" type="list[Wing]" side="cell" visible="others" persistent="true"/>
    <property name="byNumber" type="map[int64,bytes]" side="base" visible="owner" persistent="true"/>
    <property name="byFlag" type="map[bool,Tags]" side="cell" visible="owner" persistent="true"/>
    <property name="byRarity" type="map[shop.Rarity,Tree]" side="cell" visible="all" detail="close" persistent="true"/>
    <property name="donor" type="row[Avatar]" side="cell" visible="all" persistent="true"/>
    <property name="keeper" type="entity[Avatar]" side="cell" visible="all"/>
    <property name="secret" type="string" side="cell" persistent="true"/>
    <property name="vault" type="Tree" side="base" persistent="true"/>
  </entity>
</protocol>
