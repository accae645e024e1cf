<protocol name="service">
  <struct name="Secret" expose="server">
    <field id="1" name="key" type="bytes"/>
  </struct>

  <message id="1" name="Test.echo" direction="c2s" request="shapes.Everything" response="shapes.Everything"
           error="base.Rank" timeoutMs="1500" requiresAuth="false"/>
  <message id="2" name="Test.notify" direction="s2c" request="base.Position"/>
  <message id="3" name="Test.watch" direction="bidi" request="shapes.Empty" item="shapes.Event" error="rules.Hero"/>
  <message id="0xffffffff" name="Test.sync" direction="s2s" request="Secret" response="shapes.Empty"/>
  <reserved route="4"/>
</protocol>
