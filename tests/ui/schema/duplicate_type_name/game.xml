<protocol name="game">
  <struct name="Ping"/>
  <enum name="Ping">
    <item name="A" value="0"/>
  </enum>
</protocol>
