<protocol name="game">
  <struct name="Hero">
    <oneof name="none"/>
    <oneof name="pet">
      <field id="1" name="dog" type="string" optional="true"/>
    </oneof>
  </struct>
</protocol>
