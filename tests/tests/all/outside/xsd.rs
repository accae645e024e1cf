//! The XSD accepts good schemas.

use std::process::Command;

use crate::support::repository;

#[test]
#[ignore = "needs xmllint"]
fn the_xsd_accepts_our_schemas() {
    let files = [
        "example-game/protocol/manifest.xml",
        "example-game/protocol/chat/messages.xml",
        "tests/schemas/awkward/type.xml",
        "tests/schemas/features/base.xml",
        "tests/schemas/features/rules.xml",
        "tests/schemas/features/service.xml",
        "xmldef-build/templates/init/protocol/avatar/messages.xml",
    ];
    let report = super::run(
        Command::new("xmllint")
            .current_dir(repository())
            .args(["--noout", "--schema", "docs/xmldef.xsd"])
            .args(files),
    );
    assert_eq!(report.matches(" validates").count(), files.len());
}
