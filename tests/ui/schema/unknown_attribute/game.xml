<protocol name="game">
  <struct name="Hero">
    <field id="1" nmae="hp" type="int32"/>
    <field id="2" name="mp" type="int32" colour="red"/>
  </struct>
</protocol>
