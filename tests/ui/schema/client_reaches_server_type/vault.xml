<protocol name="vault">
  <struct name="Secret" expose="server"/>
</protocol>
