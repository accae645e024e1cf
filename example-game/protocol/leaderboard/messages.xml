<protocol name="leaderboard">
  <struct name="Top">
    <field id="1" name="count" type="uint8" default="10"><validate min="1" max="100"/></field>
  </struct>

  <struct name="Place">
    <field id="1" name="name" type="string"/>
    <field id="2" name="gold" type="uint32"/>
  </struct>

  <struct name="Leaderboard">
    <field id="1" name="places" type="list[Place]"/>
  </struct>

  <message id="0x0501" name="Leaderboard.richest" direction="client_to_server" request="Top" response="Leaderboard"
           doc="The avatars with the most gold, online or not."/>
</protocol>
