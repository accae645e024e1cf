<protocol name="inn">
  <entity name="Guest">
    <property name="gold" type="uint32" side="base" visible="owner" default="7"/>
    <method name="buy" side="base" callers="owner" response="Receipt" error="Refusal" perSecond="3">
      <field id="1" name="dish" type="string"><validate maxLength="8"/></field>
    </method>
    <method name="rest" side="base" callers="owner"/>
  </entity>

  <struct name="Receipt"><field id="1" name="price" type="uint32"/></struct>
  <enum name="Refusal"><item name="TooPoor" value="1"/></enum>
</protocol>
