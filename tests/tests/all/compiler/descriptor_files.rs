//! Stored descriptors open whole, or are refused by name.

use serde_json::json;
use xmldef_build::descriptor::Descriptor;

use crate::support::test_schema;

fn refusal(bytes: &[u8]) -> String {
    Descriptor::from_bytes(bytes).unwrap_err().to_string()
}

#[test]
fn both_forms_hold_everything() {
    for descriptor in ["features", "awkward"].map(test_schema) {
        assert_eq!(
            Descriptor::from_bytes(descriptor.to_json().as_bytes()).as_ref(),
            Ok(&descriptor)
        );
        assert_eq!(Descriptor::from_bytes(&descriptor.to_binary()).as_ref(), Ok(&descriptor));
    }
}

#[test]
fn a_damaged_binary_is_refused() {
    let binary = test_schema("features").to_binary();
    let with = |at: usize, byte| [&binary[..at], &[byte], &binary[at + 1..]].concat();
    assert!(refusal(&with(8, 3)).contains("binary format version is 3"));
    assert!(refusal(&with(100, b'!')).contains("checksum"));
    assert!(refusal(&with(0, b'!')).contains("neither a descriptor.bin nor JSON"));
    assert!(refusal(&binary[..20]).contains("cut short"));
}

#[test]
fn json_that_does_not_hold_together_is_refused_by_name() {
    let original = serde_json::to_value(test_schema("features")).unwrap();
    for (pointer, value, expected) in [
        ("/format", json!("other.v2"), r#"its `format` is "other.v2""#),
        ("/package", json!({}), "missing field `id`"),
        ("/package/id", json!("../up"), "is not a package id"),
        ("/methods/0/request_type_id", json!(9), "method `Test.echo`: no type has id 9"),
        ("/methods/0/kind", json!("send"), "its `kind` contradicts its types"),
        ("/routes/1/route_id", json!(1), "duplicate route id `1`"),
        ("/types/2/module_id", json!(9), "type `base.Point`: no module has id 9"),
        ("/types/2/client_visibility", json!("server"), "but not `base.Point`"),
        ("/types/2/struct/fields/0/name", json!("x; evil"), "is not a valid field name"),
        (
            "/types/2/struct/fields/0/default_value",
            json!("fast"),
            "field `x`: \"fast\" cannot be its default",
        ),
        (
            "/types/2/struct/fields/0/type_ref",
            json!({ "kind": "named", "named_type_id": 1003 }),
            "in a cycle",
        ),
        ("/types/2/struct", json!(null), "`base.Point` needs one of `struct`, `enum` and `alias`"),
        ("/types/3/alias/type_ref/kind", json!("list"), r#"no `type_ref` has the kind "list" and"#),
        (
            "/types/2/struct/fields/0/validation_rules",
            json!([{ "kind": "max_items", "value": -1 }]),
            r#"no rule has the kind "max_items" and"#,
        ),
        ("/types/3/alias/type_ref/named_type_id", json!(1004), "type `base.Position`: its aliases"),
    ] {
        let mut edited = original.clone();
        *edited.pointer_mut(pointer).unwrap() = value;
        let refusal = refusal(edited.to_string().as_bytes());
        assert!(refusal.contains(expected), "{refusal}");
    }
}
