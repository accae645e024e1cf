<protocol name="ladder">
  <enum name="League">
    <item name="Wood" value="0"/>
    <item name="Iron" value="2"/>
    <item name="Gold" value="10"/>
  </enum>

  <component name="Combat">
    <property name="kills" type="int32" side="base" persistent="true" index="plain"/>
  </component>

  <entity name="Player">
    <slot name="combat" type="Combat"/>
    <property name="name" type="string" side="base" persistent="true" index="plain" ignoreCase="true"/>
    <property name="motto" type="string" side="base" persistent="true" index="plain"/>
    <property name="badge" type="bytes" side="base" persistent="true" index="plain"/>
    <property name="score" type="int32" side="base" persistent="true" index="plain" default="5"/>
    <property name="wealth" type="uint64" side="base" persistent="true" index="plain"/>
    <property name="rating" type="double" side="base" persistent="true" index="plain"/>
    <property name="best" type="float" side="base" persistent="true" index="plain" optional="true"/>
    <property name="title" type="string" side="base" persistent="true" index="plain" optional="true"/>
    <property name="league" type="League" side="base" persistent="true" index="plain"/>
    <property name="isOnline" type="bool" side="base" persistent="true" index="plain"/>
    <property name="friends" type="list[row[Player]]" side="base" persistent="true"/>
    <property name="age" type="uint8" side="base" persistent="true"/>
  </entity>
</protocol>
