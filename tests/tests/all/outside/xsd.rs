//! The XSD accepts good schemas, and rejects what the compiler does.

use std::process::Command;

use crate::support::{Schema, repository};

#[test]
#[ignore = "needs xmllint"]
fn the_xsd_accepts_our_schemas() {
    let files = [
        "example-game/protocol/manifest.xml",
        "example-game/protocol/chat/messages.xml",
        "tests/golden/schemas/bigworld/manifest.xml",
        "tests/golden/schemas/language/common.xml",
        "tests/golden/schemas/language/game.xml",
        "tests/golden/schemas/native/world.xml",
        "tests/schemas/awkward/type.xml",
        "tests/schemas/guild/museum.xml",
        "tests/schemas/guild/world.xml",
        "tests/schemas/features/base.xml",
        "tests/schemas/features/rules.xml",
        "tests/schemas/features/service.xml",
        "xmldef-build/templates/init/protocol/avatar/messages.xml",
        "xmldef-build/templates/lua-game/protocol/login.xml",
        "xmldef-build/templates/lua-game/protocol/manifest.xml",
        "xmldef-build/templates/lua-game/protocol/world.xml",
        "xmldef-build/templates/server/protocol/login.xml",
        "xmldef-build/templates/server/protocol/manifest.xml",
        "xmldef-build/templates/server/protocol/world.xml",
    ];
    let report = super::run(
        Command::new("xmllint")
            .current_dir(repository())
            .args(["--noout", "--schema", "docs/xmldef.xsd"])
            .args(files),
    );
    assert_eq!(report.matches(" validates").count(), files.len());
}

#[test]
#[ignore = "needs xmllint"]
fn the_xsd_rejects_mistakes_by_name() {
    let cases = [
        (r#"<strcut name="A"/>"#, "Element 'strcut'"),
        (r#"<struct name="A" keepUnkown="true"/>"#, "attribute 'keepUnkown' is not allowed"),
        (r#"<struct name="A"><field id="1" name="a"/></struct>"#, "attribute 'type' is required"),
        (r#"<struct name="A"><item name="a" value="0"/></struct>"#, "Element 'item'"),
        (r#"<entity name="A"><method name="a" side="up"/></entity>"#, "attribute 'side'"),
        (r#"<struct name="1st"/>"#, "attribute 'name'"),
        (r#"<struct name="A" keepUnknown="maybe"/>"#, "attribute 'keepUnknown'"),
        (r#"<struct name="A"><field id="one" name="a" type="bool"/></struct>"#, "attribute 'id'"),
        (
            r#"<struct name="A"/><message id="1" name="A.b" direction="up" request="A"/>"#,
            "attribute 'direction'",
        ),
    ];
    for (declarations, expected) in cases {
        let schema = Schema::new(&[("game", declarations)]);
        assert!(schema.load().is_err(), "{declarations}");
        let output = Command::new("xmllint")
            .args(["--noout", "--schema"])
            .args([repository().join("docs/xmldef.xsd"), schema.path("game/main.xml")])
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && report.contains(expected), "{declarations}: {report}");
    }
}
