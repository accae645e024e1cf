<protocol name="square">
  <struct name="Number"><field id="1" name="value" type="uint32"/></struct>
  <struct name="Blob"><field id="1" name="data" type="bytes"/></struct>
  <struct name="Crate"><field id="1" name="items" type="list[entities.ITEM]"/></struct>

  <message id="1" name="Square.login" direction="c2s" request="Number" response="Number"/>
  <message id="2" name="Square.buy" direction="c2s" request="Number" response="Number" requiresAuth="true"/>
  <message id="3" name="Square.store" direction="c2s" request="Crate" response="Number"/>
  <message id="4" name="Square.fetch" direction="c2s" request="Number" response="Blob"/>
  <message id="5" name="Square.download" direction="c2s" request="Number" item="Blob"/>
  <message id="6" name="Square.shout" direction="c2s" request="Blob"/>
  <message id="7" name="Square.news" direction="s2c" request="Blob"/>
  <message id="8" name="Square.note" direction="c2s" request="Number"/>
  <message id="9" name="Square.work" direction="c2s" request="Number" response="Number"/>
  <message id="10" name="Script.spin" direction="c2s" request="Number" response="Number"/>
  <message id="11" name="Script.doze" direction="c2s" request="Crate" response="Number"/>
</protocol>
