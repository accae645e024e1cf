<!-- Names that trip C#. -->
<types namespace="system">
  <struct name="System" expose="client">
    <field id="1" name="system" type="Item"/>
    <field id="2" name="to_string" type="Clear" optional="true"/>
    <field id="3" name="xmldef_write" type="list[Task]"/>
    <field id="4" name="rt" type="map[Task,Generic]"/>
  </struct>
  <struct name="Item"><field id="1" name="item" type="int32"/></struct>
  <struct name="Clear"><field id="1" name="equals" type="bytes"/></struct>
  <struct name="Generic">
    <field id="1" name="kind_case" type="Clear"/>
    <oneof name="kind">
      <field id="2" name="none" type="Clear"/>
      <field id="3" name="generic" type="Task"/>
    </oneof>
  </struct>
  <enum name="Task" closed="true"><item name="Task" value="-2147483648" deprecated="true"/></enum>
</types>
