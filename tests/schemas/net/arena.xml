<protocol name="arena">
  <struct name="Text"><field id="1" name="text" type="string"><validate maxLength="12"/></field></struct>
  <struct name="Number"><field id="1" name="value" type="uint32"/></struct>
  <struct name="Blob"><field id="1" name="data" type="bytes"/></struct>
  <enum name="Denied"><item name="Banned" value="1"/></enum>

  <message id="1" name="Arena.login" direction="c2s" request="Text" response="Text" error="Denied"/>
  <message id="2" name="Arena.whoami" direction="c2s" request="Text" response="Text" requiresAuth="true"/>
  <message id="3" name="Arena.echo" direction="bidi" request="Text" response="Text" timeoutMs="20000"/>
  <message id="4" name="Arena.note" direction="bidi" request="Text"/>
  <message id="5" name="Arena.count" direction="c2s" request="Number" item="Number" error="Denied"/>
  <message id="6" name="Arena.blob" direction="c2s" request="Number" response="Blob"/>
  <message id="7" name="Arena.news" direction="s2c" request="Blob"/>
  <message id="8" name="Arena.tally" direction="s2c" request="Number" item="Number" error="Denied"/>
</protocol>
