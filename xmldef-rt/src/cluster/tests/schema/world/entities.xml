<protocol name="world">
  <struct name="Done"/>
  <struct name="Name"><field id="1" name="name" type="string"/></struct>
  <struct name="Number"><field id="1" name="number" type="uint32"/></struct>

  <entity name="Avatar">
    <volatile position="true"/>
    <property name="name" type="string" side="cell" visible="all" persistent="true" index="key"/>
    <property name="gold" type="uint32" side="base" visible="owner" persistent="true" default="100"/>
    <property name="heard" type="list[uint32]" side="base" visible="owner"/>
    <property name="arrivals" type="uint32" side="base" visible="owner"/>

    <method name="travel" side="base" callers="owner" request="Name"/>
    <method name="hear" side="base" callers="owner" request="Number"/>
    <method name="echo" side="base" callers="owner" request="Number" response="Number"/>
    <method name="measure" side="base" request="Name" response="Number"/>
    <method name="give" side="base" callers="owner">
      <field id="1" name="to" type="row[Avatar]"/>
      <field id="2" name="gold" type="uint32"/>
    </method>
    <method name="giveAndGo" side="base" callers="owner" doc="Asks the other first, and then gives.">
      <field id="1" name="to" type="row[Avatar]"/>
      <field id="2" name="place" type="string"/>
    </method>
  </entity>

  <entity name="Crab">
    <volatile position="true"/>
    <property name="isle" type="string" side="cell" visible="all"/>
  </entity>

  <entity name="Bank">
    <property name="deposits" type="uint32" side="base" persistent="true"/>
    <method name="count" side="base" response="Number"/>
  </entity>

  <message id="1" name="Account.login" direction="client_to_server" requiresAuth="false" request="Name" response="Number"/>
  <message id="2" name="Purse.look" direction="client_to_server" request="Done" response="Number"/>
</protocol>
