<types namespace="routes">
  <struct name="Routes" expose="client"><field id="1" name="keywords" type="type.Keywords"/></struct>
</types>
