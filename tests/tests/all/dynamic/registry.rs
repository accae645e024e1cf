//! Loading, and the queries.

use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_tests::features::{DESCRIPTOR, routes};

use crate::support::test_schema;

#[test]
fn every_source_answers_the_six_queries() {
    let folder = tempfile::tempdir().unwrap();
    let descriptor = test_schema("features");
    let from_file = |name: &str, contents: Vec<u8>| {
        std::fs::write(folder.path().join(name), contents).unwrap();
        DescriptorRegistry::load(folder.path().join(name))
    };
    for registry in [
        from_file("descriptor.debug.json", descriptor.to_json().into()),
        from_file("descriptor.bin", descriptor.to_binary()),
        DescriptorRegistry::from_bytes(DESCRIPTOR),
        DescriptorRegistry::new(descriptor.clone()),
    ] {
        let registry = registry.unwrap();
        let echo = registry.find_method_by_route(routes::TEST_ECHO).unwrap();
        assert_eq!(registry.find_method_by_name("Test.echo"), Some(echo));
        assert_eq!(registry.find_type(echo.error_type_id.unwrap()).unwrap().full_name, "base.Rank");
        assert_eq!(
            registry.find_request_type(routes::TEST_SYNC).unwrap().full_name,
            "service.Secret"
        );
        assert_eq!(
            registry.find_response_type(routes::TEST_SYNC).unwrap().full_name,
            "shapes.Empty"
        );
        assert_eq!(registry.find_binding_hint(routes::TEST_ECHO), Some("on_test_echo"));
        assert!(registry.find_response_type(routes::TEST_NOTIFY).is_none());
        assert!(registry.find_method_by_route(4).is_none() && registry.find_type(0).is_none());
    }
}

#[test]
fn a_faulty_file_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let descriptor = test_schema("features");
    let json = descriptor.to_json();
    let binary = descriptor.to_binary();
    let path = folder.path().join("mine");
    for (contents, cause) in [
        (json.replace("debug.v1", "debug.v9").into_bytes(), "its `format` is"),
        (json.replacen("\"short_name\": \"echo\",", "", 1).into(), "missing field `short_name`"),
        (
            json.replacen("\"named_type_id\": 1", "\"named_type_id\": 91", 1).into(),
            "no type has id 91",
        ),
        (binary[..binary.len() - 1].into(), "damaged"),
    ] {
        std::fs::write(&path, contents).unwrap();
        let error = DescriptorRegistry::load(&path).unwrap_err().to_string();
        assert!(error.contains("mine") && error.contains(cause), "{error}");
    }
    let mut edited = descriptor;
    edited.methods[0].request_type_id = 9;
    assert!(
        DescriptorRegistry::new(edited)
            .unwrap_err()
            .to_string()
            .contains("`Test.echo`: no type has id 9")
    );
}
