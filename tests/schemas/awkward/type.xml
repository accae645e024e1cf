<protocol name="type">
  <struct name="Keywords" expose="client" keepUnknown="true">
    <field id="1" name="type" type="core.Result"/>
    <field id="2" name="self" type="int32"/>
    <field id="3" name="gen" type="int32"/>
    <field id="4" name="end" type="int32"/>
    <field id="5" name="class" type="int32"/>
    <field id="6" name="crate" type="int32"/>
    <field id="7" name="async" type="int32"/>
    <field id="8" name="unknownFields" type="int32"/>
    <field id="9" name="roomId" type="int32"/>
    <field id="10" name="_private" type="int32" deprecated="true"/>
    <field id="11" name="reader" type="int32"/>
    <field id="12" name="value" type="list[list[int32]]"/>
    <field id="13" name="ValueValue" type="int32"/>
    <field id="14" name="foo" type="int32"/>
  </struct>

  <message id="1" name="Avatar.move" direction="c2s" request="Keywords"/>
  <message id="2" name="A.b" direction="c2s" request="core.Ok" response="core.Option" error="core.Result" timeoutMs="1"/>
  <message id="3" name="Ab" direction="s2c" request="core.None" deprecated="true"/>
  <message id="4" name="Some" direction="bidi" request="core.Some"/>
  <message id="5" name="self" direction="s2s" request="core.Self"/>
  <message id="6" name="Route.ids" direction="bidi" request="system.Item" item="system.Clear" error="system.Item"/>
</protocol>
