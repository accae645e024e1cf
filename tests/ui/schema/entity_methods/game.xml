<protocol name="game">
  <struct name="Order"/>
  <entity name="Avatar">
    <method name="a" side="base" callers="viewers"/>
    <method name="b" side="client" callers="owner"/>
    <method name="c" side="client" response="Order"/>
    <method name="d" side="base" error="Order"/>
    <method name="e" side="base" perSecond="5"/>
    <method name="f" side="base" callers="owner" perSecond="0"/>
    <method name="g" side="base" request="string"/>
    <method name="h" side="base" request="Order"><field id="1" name="x" type="bool"/></method>
  </entity>
</protocol>
