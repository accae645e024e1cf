<protocol-manifest name="example-game" version="1.1.0" packageId="game" codeNamespace="Game.Protocol"
                   requiresAuth="true">
  <module name="common" path="common" doc="Types that several modules share."/>
  <module name="login" path="login" doc="Entering the game."/>
  <module name="movement" path="movement" doc="Walking about."/>
  <module name="chat" path="chat" doc="Talking to other players."/>
  <module name="inventory" path="inventory" doc="What a player carries."/>
  <module name="trade" path="trade" doc="What players exchange."/>
  <module name="leaderboard" path="leaderboard" doc="Who is ahead."/>
  <module name="world" path="world" doc="Avatars and monsters."/>
</protocol-manifest>
