<protocol name="game">
  <struct name="Hero">
    <reserved range="19-10"/>
    <reserved/>
  </struct>
</protocol>
