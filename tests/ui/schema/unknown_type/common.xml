<protocol name="common">
  <struct name="Vector3"/>
</protocol>
