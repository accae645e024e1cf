<protocol name="game">
  <enum name="Mode">
    <reserved value="2"/>
    <reserved name="Fly"/>
    <item name="Swim" value="2"/>
    <item name="Fly" value="3"/>
  </enum>
</protocol>
