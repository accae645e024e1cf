<protocol-manifest name="language" version="1.2.3" packageId="golden.language" codeNamespace="Golden" doc="Each construct of the schema language, once.">
  <module name="common" path="common.xml" doc="Types alone."/>
  <module name="game" path="game.xml" id="7"/>
</protocol-manifest>
