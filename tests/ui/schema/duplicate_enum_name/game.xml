<protocol name="game">
  <enum name="Mode">
    <item name="Walk" value="0"/>
    <item name="Walk" value="1"/>
  </enum>
</protocol>
