<protocol name="world">
  <enum name="Refusal"><item name="PurseIsFull" value="1"/></enum>

  <entity name="Avatar">
    <property name="gold" type="uint32" side="base" visible="owner" persistent="true" default="100"/>

    <method name="give" side="base" callers="owner" perSecond="5">
      <field id="1" name="to" type="row[Avatar]"/>
      <field id="2" name="gold" type="uint32"/>
    </method>
    <method name="pay" side="base" durable="true" error="Refusal">
      <field id="1" name="gold" type="uint32"/>
    </method>
  </entity>
</protocol>
