<protocol name="world">
  <entity name="Sheep">
    <volatile position="true" yaw="true"/>
    <property name="hp" type="int32" side="cell" visible="all" default="100"/>
    <property name="hunger" type="int32" side="cell"/>
    <property name="wool" type="int32" side="cell"/>
    <property name="age" type="int32" side="cell"/>
    <property name="speed" type="float" side="cell" default="0.5"/>
    <method name="heal" side="cell"><field id="1" name="amount" type="int32"/></method>
  </entity>

  <entity name="Shepherd">
    <property name="total" type="int64" side="base"/>
    <method name="work" side="base"><field id="1" name="chore" type="string"/></method>
  </entity>
</protocol>
