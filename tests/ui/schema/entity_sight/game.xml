<protocol name="game">
  <struct name="Plan" expose="server"/>
  <entity name="Avatar">
    <volatile position="true"/>
    <volatile yaw="true"/>
    <detail name="near" radius="10"/>
    <detail name="near" radius="20"/>
    <detail name="far" radius="-1"/>
    <property name="gold" type="uint32" side="base" visible="all"/>
    <property name="hp" type="uint32" side="client"/>
    <property name="mana" type="uint32"/>
    <property name="emote" type="string" side="cell" visible="others" detail="neer"/>
    <property name="mood" type="string" side="cell" visible="owner" detail="near"/>
    <property name="plan" type="Plan" side="cell" visible="all"/>
  </entity>
</protocol>
