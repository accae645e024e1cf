<types namespace="Self" doc="# Not a heading, and [not] a link">
  <struct name="Documented" expose="client" doc="First line.&#10;&#10;        panic!(&quot;an indented block&quot;);&#10;&#10;```&#10;panic!(&quot;a fence&quot;);&#10;```&#10;~~~&#10;panic!()&#10;~~~">
    <field id="1" name="a" type="int32" doc="[x] and [y](z), Vec&lt;T> and &lt;b>, */ and /*"/>
    <field id="2" name="b" type="int32" doc="角色的生命值，最大为 100。"/>
    <field id="3" name="c" type="int32" doc="See https://example.com/a_b&#10;- a list&#10;lazy&#10;1. first&#10;> quote&#9;tab"/>
    <field id="4" name="d" type="string" default="&#x202e;&quot;}{&#10;" doc="turned &#x202e; around&#13;\"/>
  </struct>
</types>
