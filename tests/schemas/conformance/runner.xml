<!-- As much of the runner's own protocol as a binary-only testee needs. -->
<types namespace="runner">
  <enum name="Format">
    <item name="Unspecified" value="0"/>
    <item name="Protobuf" value="1"/>
  </enum>

  <struct name="Request" expose="client">
    <field id="1" name="binary" type="bytes" optional="true"/>
    <field id="3" name="output_format" type="Format"/>
    <field id="4" name="message_type" type="string"/>
  </struct>

  <struct name="Response" expose="client">
    <oneof name="outcome">
      <field id="1" name="parse_error" type="string"/>
      <field id="3" name="binary" type="bytes"/>
      <field id="5" name="skipped" type="string"/>
    </oneof>
  </struct>
</types>
