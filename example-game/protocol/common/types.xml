<types namespace="common">
  <alias name="PlayerId" type="uint64"/>

  <struct name="Vector3" doc="A position, in metres.">
    <field id="1" name="x" type="float"><validate min="-1000" max="1000"/></field>
    <field id="2" name="y" type="float"><validate min="-1000" max="1000"/></field>
    <field id="3" name="z" type="float"><validate min="-1000" max="1000"/></field>
  </struct>
</types>
