<protocol name="game">
  <struct name="Shapes" keepUnknown="true">
    <field id="1" name="at" type="common.Position" doc="A struct, through an alias."/>
    <field id="2" name="rank" type="common.Rank" optional="true" deprecated="true"/>
    <field id="3" name="next" type="Shapes" optional="true"/>
    <field id="4" name="ids" type="common.Ids" optional="true"/>
    <field id="5" name="loose" type="list[fixed32]" packed="false"/>
    <field id="6" name="grid" type="list[list[common.Color]]"/>
    <field id="7" name="by_name" type="map[string,Hero]"/>
    <field id="8" name="by_color" type="map[common.Color,list[bytes]]"/>
    <oneof name="kind" doc="What happened.">
      <field id="9" name="text" type="string"/>
      <field id="11" name="cause" type="Shapes"/>
    </oneof>
    <oneof name="amount">
      <field id="10" name="score" type="int32"/>
    </oneof>
    <reserved id="20"/>
    <reserved range="30-39"/>
    <reserved name="gone"/>
  </struct>

  <struct name="Hero">
    <field id="1" name="name" type="string"><validate minLength="2" maxLength="4"/></field>
    <field id="2" name="level" type="uint8" optional="true"><validate required="true" min="1" max="99"/></field>
    <field id="3" name="type" type="list[common.Point]"><validate minItems="1" maxItems="2"/></field>
  </struct>

  <struct name="Secret" expose="server"/>

  <message id="1" name="Game.play" direction="c2s" request="Shapes" response="common.Scalars" error="common.Rank"
           timeoutMs="1500" requiresAuth="true" target="cell" binding="play" doc="A call."/>
  <message id="2" name="Game.notify" direction="s2c" request="common.Position" deprecated="true"/>
  <message id="3" name="Game.watch" direction="bidi" request="Hero" item="common.Defaults" error="Hero" schema="Watch"/>
  <message id="4" name="Game.sync" direction="s2s" request="Secret"/>
  <reserved route="9"/>
</protocol>
