//! `<Arg name="uid">`.

use xmldef_build::descriptor::{Definition, Descriptor};
use xmldef_build::{Compiled, client_profile};

use crate::support::Schema;

const DIALECTS: [&str; 2] = ["kbengine", "bigworld"];

fn compile(dialect: &str, first: &str, second: &str) -> Compiled {
    let definition = format!(
        "<root><BaseMethods><give><Exposed/>
           <Arg {first}>UINT32</Arg><Arg {second}>ARRAY<of>INT8</of></Arg>
         </give></BaseMethods></root>"
    );
    let files = [("entities.xml", "<root><A/></root>"), ("entity_defs/A.def", &definition)];
    Schema::of_entities(&format!(r#"dialect="{dialect}""#), &files).load().unwrap()
}

fn names(descriptor: &Descriptor) -> Vec<&str> {
    let arguments = descriptor.types.iter().find(|ty| ty.full_name == "entities.A_base_give");
    let Definition::Struct(body) = &arguments.unwrap().definition else { panic!() };
    body.fields.iter().map(|field| &*field.name).collect()
}

#[test]
fn a_name_changes_no_hash_and_none_of_the_engine_s_ids() {
    for dialect in DIALECTS {
        let numbered = compile(dialect, "", "").descriptor;
        let Compiled { descriptor: named, warnings, .. } = compile(dialect, r#"name=" uid ""#, "");
        assert_eq!(warnings, []);
        assert_eq!(names(&named), ["uid", "arg1"]);
        assert_eq!(names(&client_profile(&named)), ["uid", "arg1"]);

        assert_eq!(named.package, numbered.package);
        assert_eq!(client_profile(&named).package, client_profile(&numbered).package);
        assert_eq!(named.entities, numbered.entities);
        assert_eq!(Descriptor::from_bytes(&named.to_binary()).unwrap(), named);
        assert!(!xmldef_build::diff(&numbered, &named).iter().any(|found| found.is_breaking()));
    }
}

#[test]
fn a_name_that_code_cannot_use_leaves_the_number() {
    let cases = [
        (r#"name="uid""#, r#"name="UID""#, ["uid", "arg1"], "is another argument's name"),
        (r#"name="arg1""#, "", ["arg0", "arg1"], "is another argument's name"),
        (r#"name="user id""#, r#"name="items""#, ["arg0", "items"], "is not a name"),
        (r#"name="编号""#, "", ["arg0", "arg1"], "is not a name"),
        (r#"Name="uid""#, "", ["arg0", "arg1"], "did you mean `name`?"),
    ];
    for dialect in DIALECTS {
        let numbered = compile(dialect, "", "").descriptor;
        for (first, second, expected, cause) in cases {
            let Compiled { descriptor, warnings, .. } = compile(dialect, first, second);
            assert_eq!(names(&descriptor), expected, "{dialect} {first}");
            assert_eq!(descriptor.package, numbered.package);
            assert!(
                matches!(&warnings[..], [only] if only.to_string().contains(cause)),
                "{dialect} {first}: {warnings:#?}"
            );
        }
    }
}
