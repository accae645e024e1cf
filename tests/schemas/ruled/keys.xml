<protocol name="keys">
  <enum name="Suit"><item name="hearts" value="0"/><item name="old_spades" value="1"/></enum>

  <!-- Most random values pass, so that a fault may lie deep. -->
  <struct name="Leaf">
    <field id="1" name="small" type="int8"><validate min="-100"/></field>
    <field id="2" name="validate" type="string"><validate maxLength="12"/></field>
  </struct>

  <struct name="Numbers" expose="client">
    <field id="1" name="a" type="int64" optional="true"><validate min="-9223372036854775808" max="4611686018427387904"/></field>
    <field id="2" name="b" type="uint64" optional="true"><validate min="1" max="18446744073709551614"/></field>
    <field id="3" name="c" type="uint8"><validate min="0" max="200"/></field>
    <field id="4" name="d" type="sfixed32"><validate min="-1000000"/></field>
    <field id="5" name="e" type="float"><validate max="0.1"/></field>
    <field id="6" name="f" type="double" optional="true"><validate min="-1e300"/></field>
    <field id="7" name="g" type="bytes"><validate maxLength="10"/></field>
    <field id="8" name="h" type="list[uint32]" optional="true"><validate minItems="1" maxItems="6"/></field>
    <field id="9" name="i" type="entity[Card]"><validate required="true"/></field>
  </struct>

  <struct name="Keys" expose="client">
    <field id="1" name="by_text" type="map[string,Leaf]"/>
    <field id="2" name="by_flag" type="map[bool,Leaf]"/>
    <field id="3" name="by_number" type="map[int64,list[Leaf]]"/>
    <field id="4" name="by_suit" type="map[Suit,Leaf]"/>
    <field id="5" name="by_entity" type="map[entity[Card],Leaf]"/>
    <field id="6" name="by_row" type="map[row[Card],Leaf]"/>
    <field id="7" name="grid" type="list[list[Leaf]]" optional="true"/>
    <field id="8" name="next" type="Keys" optional="true"/>
    <field id="9" name="leaf" type="Leaf"/>
    <oneof name="pick">
      <field id="10" name="motto" type="string"><validate minLength="5"/></field>
      <field id="11" name="chosen" type="Leaf"/>
    </oneof>
  </struct>

  <struct name="Needs" expose="client">
    <field id="1" name="flag" type="bool"><validate required="true"/></field>
    <field id="2" name="text" type="string"><validate required="true"/></field>
    <field id="3" name="suit" type="Suit"><validate required="true"/></field>
    <field id="4" name="ratio" type="double"><validate required="true"/></field>
    <field id="5" name="ids" type="map[int32,bool]"><validate required="true"/></field>
    <field id="6" name="leaf" type="Leaf" optional="true"><validate required="true"/></field>
  </struct>

  <entity name="Card">
    <property name="face" type="uint32" side="base" visible="owner" persistent="true"/>
  </entity>
</protocol>
