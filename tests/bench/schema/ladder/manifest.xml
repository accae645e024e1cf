<protocol-manifest name="ladder" version="1.0.0" packageId="ladder" codeNamespace="Ladder">
  <module name="ladder" path="ladder.xml"/>
</protocol-manifest>
