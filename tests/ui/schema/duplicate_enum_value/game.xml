<protocol name="game">
  <enum name="Mode">
    <item name="Walk" value="1"/>
    <item name="Run" value="0x1"/>
  </enum>
</protocol>
