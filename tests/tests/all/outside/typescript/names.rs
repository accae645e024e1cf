//! Names and texts that mean something to JavaScript.

use std::collections::HashSet;

use xmldef_build::descriptor::Descriptor;
use xmldef_build::{Generator, TypeScriptGenerator};

use super::Project;
use crate::outside::run;
use crate::support::Schema;

const OBJECTS: &str = r#"
<struct name="Object" expose="client" doc="*/ throw 1; /* @__PURE__ @ts-nocheck //# sourceMappingURL=x {">
  <field id="1" name="constructor" type="string" optional="true"><validate minLength="1"/></field>
  <field id="2" name="then" type="int32" doc="@deprecated *&#x2028;/ */"/>
  <field id="3" name="__proto__" type="map[string,Error]"/>
  <field id="4" name="to_string" type="string" default="&lt;/script> ${1} ` \ &#x2028; 😀 {"/>
  <oneof name="value_of">
    <field id="5" name="case" type="Map"/>
    <field id="6" name="hasOwnProperty" type="list[Promise]"/>
  </oneof>
  <field id="7" name="class" type="Uint8Array"/>
  <field id="8" name="depth" type="list[list[bool]]"/>
  <field id="9" name="index" type="list[Promise]"/>
  <field id="10" name="rt" type="double" default="nan"/>
</struct>
<struct name="Error"><field id="1" name="message" type="string"/></struct>
<struct name="Map"><field id="1" name="size" type="map[Promise,Map]"/></struct>
<struct name="Uint8Array"><field id="1" name="length" type="bytes"/></struct>
<enum name="Promise" closed="true"><item name="then" value="0"/><item name="__proto__" value="-1"/></enum>
<alias name="Array" type="Object" expose="client"/>"#;

const USER: &str =
    r#"<struct name="then" expose="client"><field id="1" name="value" type="rt.Object"/></struct>"#;

pub fn schema() -> Descriptor {
    let mut modules = vec![("rt", OBJECTS)];
    for name in
        ["index", "routes", "Client", "default", "then", "con", "ab", "aB", "__proto__", "Math"]
    {
        modules.push((name, USER));
    }
    Schema::new(&modules).descriptor()
}

#[test]
fn no_two_paths_differ_only_by_case_and_none_is_a_device() {
    let files = TypeScriptGenerator::default().generate(&schema()).files;
    let paths: HashSet<_> = files.iter().map(|file| file.path.to_lowercase()).collect();
    assert_eq!(paths.len(), files.len());
    assert!(paths.contains("messages/con_.ts"));
}

#[test]
#[ignore = "needs Node, and the tools in XMLDEF_NODE_MODULES"]
fn any_legal_name_works() {
    let project = Project::new(&[]);
    project.generate("names", &schema());
    project.check_types(&["messages/names.ts", "messages/assert.d.ts"], &["es2022"]);
    run(&mut project.node("messages/names.ts"));
}
