<protocol name="market">
  <struct name="Text"><field id="1" name="text" type="string"/></struct>
  <struct name="Purse"><field id="1" name="gold" type="uint32"/></struct>
  <enum name="Refusal"><item name="TooPoor" value="1"/></enum>

  <enum name="Mishap">
    <item name="Nothing" value="0"/>
    <item name="SenderPanics" value="1"/>
    <item name="ReceiverPanics" value="2"/>
  </enum>

  <struct name="Payment">
    <field id="1" name="to" type="int64"/>
    <field id="2" name="gold" type="uint32"/>
    <field id="3" name="items" type="list[uint64]"/>
    <field id="4" name="receipt" type="uint64"/>
    <field id="5" name="mishap" type="Mishap"/>
    <field id="6" name="trusting" type="bool"/>
  </struct>

  <struct name="Box"><field id="1" name="boxes" type="list[Box]"/></struct>

  <entity name="Trader">
    <volatile position="true"/>
    <property name="name" type="string" side="cell" visible="all" persistent="true" index="key" ignoreCase="true">
      <validate maxLength="24"/>
    </property>
    <property name="gold" type="uint32" side="base" visible="owner" persistent="true" index="plain"/>
    <property name="items" type="list[uint64]" side="base" persistent="true"/>
    <property name="paid" type="list[uint64]" side="base" persistent="true"/>
    <property name="received" type="list[uint64]" side="base" persistent="true"/>
    <property name="diary" type="string" side="base" persistent="true"/>
    <property name="luggage" type="Box" side="base" persistent="true"/>
    <property name="notes" type="list[string]" side="base" visible="owner"/>

    <method name="pay" side="base" callers="owner" request="Payment" response="Purse" error="Refusal"/>
    <method name="receive" side="base" request="Payment" response="Purse"/>
    <method name="earn" side="base" request="Purse"/>
    <method name="jot" side="base" callers="owner" request="Text" response="Purse"/>
    <method name="retire" side="base" callers="owner" request="Text" response="Purse"/>
  </entity>

  <entity name="Account">
    <property name="login" type="string" side="base" visible="owner" persistent="true" index="key"/>
    <property name="mail" type="string" side="base" persistent="true" index="unique"/>
  </entity>

  <entity name="Bank">
    <property name="gold" type="uint32" side="base" persistent="true"/>
    <method name="open" side="base"/>
  </entity>

  <entity name="Rat">
    <property name="hunger" type="uint32" side="cell"/>
  </entity>

  <message id="1" name="Market.login" direction="c2s" request="Text" response="Text"/>
  <message id="2" name="Market.whoami" direction="c2s" request="Text" response="Text" requiresAuth="true"/>
  <message id="3" name="Market.jot" direction="c2s" request="Text" response="Text"/>
  <message id="4" name="Market.mutter" direction="c2s" request="Text"/>
  <message id="5" name="Market.grant" direction="s2s" request="Text" response="Purse"/>
</protocol>
