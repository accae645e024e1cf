<protocol name="game">
  <struct name="AvatarCellWave"/>
  <entity name="Unit" abstract="true">
    <property name="hp" type="uint32" side="cell"/>
    <property name="mana" type="uint32" side="cell"/>
    <reserved name="score"/>
  </entity>
  <entity name="Avatar" extends="Unit">
    <property name="hp" type="uint32" side="cell"/>
    <property name="score" type="uint32" side="base"/>
    <property name="gold" type="uint32" side="base" renamedFrom="gold"/>
    <method name="say" side="cell"/>
    <method name="say" side="cell"/>
    <method name="wave" side="cell"/>
    <reserved name="mana"/>
  </entity>
  <reserved name="Avatar"/>
  <reserved/>
</protocol>
