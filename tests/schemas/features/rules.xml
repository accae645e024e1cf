<types namespace="rules">
  <struct name="Hero">
    <field id="1" name="name" type="string"><validate minLength="2" maxLength="4"/></field>
    <field id="2" name="level" type="uint8" default="1"><validate min="1" max="99"/></field>
    <field id="3" name="id" type="uint64"><validate required="true"/></field>
    <field id="4" name="speed" type="float"><validate min="-0.5" max="0.1"/></field>
    <field id="5" name="tags" type="list[string]"><validate maxItems="2"/></field>
    <field id="6" name="age" type="int32" optional="true"><validate required="true" min="0"/></field>
    <field id="7" name="seal" type="bytes" optional="true"><validate maxLength="2"/></field>
  </struct>

  <struct name="Guild">
    <field id="1" name="leader" type="Hero"/>
    <field id="2" name="squads" type="map[string,list[Hero]]"><validate minItems="1"/></field>
    <field id="3" name="ally" type="Guild" optional="true"/>
    <oneof name="banner">
      <field id="4" name="motto" type="string"><validate minLength="1"/></field>
      <field id="5" name="champion" type="Hero"/>
    </oneof>
  </struct>

  <struct name="Needs">
    <field id="1" name="flag" type="bool"><validate required="true"/></field>
    <field id="2" name="text" type="string"><validate required="true"/></field>
    <field id="3" name="color" type="base.Color"><validate required="true"/></field>
    <field id="4" name="ratio" type="double"><validate required="true"/></field>
    <field id="5" name="ids" type="base.Ids"><validate required="true"/></field>
  </struct>
</types>
