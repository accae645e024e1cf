<protocol name="world">
  <entity name="Avatar">
    <property name="gold" type="uint32" side="base" persistent="true"/>
    <property name="quests" type="uint32" side="base" persistent="true"/>
    <property name="hp" type="int32" side="cell" default="100"/>
    <property name="cureTimer" type="uint64" side="cell"/>

    <method name="pay" side="base"><field id="1" name="gold" type="uint32"/></method>
    <method name="resetQuests" side="base"/>
    <method name="poison" side="cell"/>
    <method name="hurt" side="cell"><field id="1" name="damage" type="int32"/></method>
    <method name="cure" side="cell"/>
  </entity>

  <entity name="Door">
    <property name="visitors" type="uint32" side="cell"/>
  </entity>

  <entity name="Arrow">
    <property name="speed" type="float" side="cell" default="30"/>
  </entity>
</protocol>
