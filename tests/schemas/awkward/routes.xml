<types namespace="routes">
  <struct name="Routes"><field id="1" name="keywords" type="type.Keywords"/></struct>
</types>
