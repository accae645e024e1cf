<protocol name="gaem">
  <struct name="Ping"/>
</protocol>
