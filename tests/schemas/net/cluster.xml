<protocol name="cluster">
  <message id="100" name="Cluster.load" direction="s2s" request="arena.Number" response="arena.Number"/>
</protocol>
