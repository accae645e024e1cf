<protocol name="fair">
  <struct name="Done"/>
  <struct name="Name"><field id="1" name="name" type="string"/></struct>
  <struct name="Number"><field id="1" name="number" type="uint32"/></struct>
  <struct name="Parcel"><field id="1" name="isRefused" type="bool"/></struct>

  <entity name="Avatar">
    <volatile position="true"/>
    <property name="name" type="string" side="cell" visible="all" persistent="true" index="key"/>
    <property name="gold" type="uint32" side="base" visible="owner" persistent="true" default="1000"/>
    <property name="marks" type="uint32" side="base" persistent="true"/>

    <method name="act" side="base" callers="owner" request="Done"/>
    <method name="travel" side="base" callers="owner" request="Name"/>
    <method name="give" side="base" callers="owner" request="Name"/>
    <method name="hear" side="base" callers="owner" request="Number"/>
    <method name="echo" side="base" callers="owner" request="Number" response="Number"/>
    <method name="mark" side="base" callers="owner" request="Done" response="Number"/>
    <method name="pay" side="base" durable="true" request="Parcel" error="Done"/>
  </entity>

  <entity name="Crab">
    <volatile position="true"/>
    <property name="name" type="string" side="cell" visible="all"/>
    <method name="act" side="base" request="Done"/>
    <method name="hear" side="base" request="Number"/>
    <method name="echo" side="base" request="Number" response="Number"/>
  </entity>

  <entity name="Rock">
    <volatile position="true"/>
    <property name="isle" type="string" side="cell" visible="all"/>
  </entity>

  <entity name="Bank">
    <property name="vault" type="uint32" side="base" persistent="true"/>
    <method name="hear" side="base" request="Number"/>
    <method name="echo" side="base" request="Number" response="Number"/>
  </entity>

  <message id="1" name="Account.login" direction="client_to_server" requiresAuth="false" request="Name" response="Done"/>
  <message id="2" name="Account.mark" direction="client_to_server" request="Done" response="Number"/>
</protocol>
