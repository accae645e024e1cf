<protocol name="provinces">
  <entity name="Beacon" doc="Each space has one, which shows on what node the space is.">
    <volatile position="true"/>
    <property name="isLit" type="bool" side="cell" visible="all"/>
    <method name="signal" side="cell">
      <field id="1" name="sent_at" type="uint64" doc="In nanoseconds."/>
      <field id="2" name="x" type="float"/>
      <field id="3" name="y" type="float"/>
      <field id="4" name="z" type="float"/>
    </method>
  </entity>

  <entity name="Walker">
    <volatile position="true" yaw="true"/>
    <property name="heading" type="float" side="cell"/>
  </entity>

  <entity name="Avatar">
    <volatile position="true" yaw="true"/>
    <property name="name" type="string" side="cell" visible="all" persistent="true" index="key"/>
    <method name="travel" side="cell" callers="owner"><field id="1" name="space" type="string"/></method>
  </entity>

  <struct name="Nothing"/>
  <message id="1" name="Provinces.login" direction="c2s" request="Nothing" response="Nothing"/>
</protocol>
