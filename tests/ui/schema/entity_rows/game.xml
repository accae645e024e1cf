<protocol name="game">
  <entity name="Unit" abstract="true"/>
  <entity name="Monster" extends="Unit">
    <property name="master" type="row[Unit]" side="cell"/>
    <property name="mate" type="row[Monster]" side="cell"/>
  </entity>
</protocol>
