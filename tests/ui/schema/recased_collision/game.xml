<protocol name="game">
  <struct name="Seat">
    <field id="1" name="room_id" type="int32"/>
    <field id="2" name="roomId" type="int32"/>
  </struct>
  <struct name="seat"/>
  <message id="1" name="Room.sitDown" direction="c2s" request="Seat"/>
  <message id="2" name="RoomSit.down" direction="c2s" request="Seat"/>
</protocol>
