<protocol name="port">
  <struct name="Text"><field id="1" name="text" type="string"/></struct>
  <struct name="Number"><field id="1" name="number" type="uint32"/></struct>
  <struct name="Boat"><field id="1" name="sails" type="uint32"/></struct>
  <enum name="Refusal"><item name="None" value="0"/><item name="Zero" value="1"/></enum>

  <component name="Combat">
    <property name="hp" type="uint32" side="base" default="10"/>
    <method name="heal" side="base" response="Number"/>
  </component>

  <entity name="Account">
    <property name="name" type="string" side="base" visible="owner" persistent="true" index="key"/>
    <method name="run" side="base" callers="owner" request="Text" response="Text"/>
  </entity>

  <entity name="Avatar">
    <volatile position="true"/>
    <slot name="combat" type="Combat"/>
    <property name="name" type="string" side="cell" visible="all" persistent="true" index="key"/>
    <property name="gold" type="uint32" side="base" visible="owner" persistent="true" default="100"/>
    <property name="boat" type="Boat" side="base" persistent="true"/>
    <property name="heard" type="list[uint32]" side="base" visible="owner"/>
    <method name="run" side="base" callers="owner" request="Text" response="Text"/>
    <method name="hear" side="base" request="Number"/>
    <method name="onBell" side="client" request="Number"/>
  </entity>

  <entity name="Crab">
    <volatile position="true"/>
    <property name="isle" type="string" side="cell" visible="all"/>
  </entity>

  <entity name="Bank">
    <property name="deposits" type="uint32" side="base" persistent="true"/>
    <method name="count" side="base" response="Number"/>
  </entity>

  <message id="1" name="Script.run" direction="c2s" requiresAuth="false" request="Text" response="Text"/>
  <message id="2" name="Guest.enter" direction="c2s" requiresAuth="false" request="Text" response="Text"/>
  <message id="3" name="Echo.call" direction="c2s" request="Number" response="Number" error="Refusal"/>
  <message id="4" name="Echo.count" direction="c2s" request="Number" item="Number"/>
  <message id="5" name="Shop.find" direction="c2s" target="shop" requiresAuth="false" request="Text" response="Number"/>
  <message id="6" name="Shop.pay" direction="c2s" target="shop" request="Number" response="Number"/>

  <message id="10" name="News.flash" direction="s2c" request="Text"/>
  <message id="11" name="Client.ask" direction="s2c" request="Number" response="Number"/>
  <message id="12" name="Client.count" direction="s2c" request="Number" item="Number"/>

  <message id="20" name="Admin.find" direction="s2s" target="shop" request="Number" response="Number"/>
  <message id="21" name="Admin.count" direction="s2s" target="shop" request="Number" item="Number"/>
  <message id="22" name="Admin.note" direction="s2s" request="Text"/>
</protocol>
