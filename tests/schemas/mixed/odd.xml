<!-- Native entities with names that generated code uses itself, beside an engine's. -->
<protocol name="odd">
  <struct name="Task"/>
  <struct name="Answer"><field id="1" name="read" type="string"/></struct>
  <enum name="Exception"><item name="None" value="3"/></enum>

  <component name="Client">
    <property name="client" type="Exception" side="cell" visible="all"/>
  </component>

  <entity name="Methods" abstract="true">
    <slot name="base" type="Client" doc="A &lt;slot&gt; &amp; its&#10;text."/>
    <property name="id" type="entity[Wolf]" side="cell" visible="all"/>
    <property name="value" type="map[entity[Methods],row[Property]]" side="cell" visible="all"/>
    <property name="property" type="bytes" side="cell" visible="all" optional="true" deprecated="true"/>
    <method name="getAsync" side="cell" callers="viewers"/>
    <method name="first" side="client" request="Task"/>
    <method name="second" side="client" request="Task" doc="*/ &lt;/summary&gt;"/>
    <method name="method" side="client"><field id="1" name="arguments" type="list[entity[Methods]]"/></method>
  </entity>

  <entity name="Property" extends="Methods">
    <property name="reader" type="Task" side="base" visible="owner" persistent="true"/>
    <method name="get" side="cell" callers="owner" response="Answer" error="Answer">
      <field id="1" name="answer" type="string"/>
      <field id="2" name="cancellation" type="bool"/>
      <field id="3" name="class" type="double" default="NaN"/>
      <field id="4" name="timeout" type="uint32" default="5"/>
      <field id="5" name="request" type="Task" optional="true"/>
      <field id="6" name="kind" type="Exception"/>
    </method>
    <method name="toString" side="base" callers="owner" response="Task" error="Exception"/>
    <method name="equals" side="base" callers="owner">
      <field id="1" name="propertyBaseEquals" type="int8" deprecated="true"/>
      <field id="2" name="await" type="float" default="1.5"/>
    </method>
    <method name="xmldefSend" side="base" callers="owner" request="Task"/>
  </entity>

  <entity name="XmldefProperties" extends="Methods">
    <property name="reader" type="string" side="cell" visible="all" default="&quot;\"/>
  </entity>

  <entity name="Types"><volatile position="true"/></entity>
</protocol>
