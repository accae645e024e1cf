//! What generators write, and what they leave alone.

use std::fs::{self, File};
use std::time::SystemTime;

use xmldef_build::descriptor::Descriptor;
use xmldef_build::{Generated, Generator, PackageGenerator, ProtoGenerator};

use crate::support::{Schema, test_schema};

#[test]
fn two_runs_give_identical_bytes() {
    // Each run has hash maps in an order of its own.
    for schema in ["features", "keep", "realm"] {
        let first = test_schema(schema);
        let second = test_schema(schema);
        for (name, generator) in super::generators() {
            let is_same = generator.generate(&first).files == generator.generate(&second).files;
            assert!(is_same, "{name} of {schema}");
        }
    }
}

#[test]
fn exported_protos_compile() {
    for name in ["features", "awkward", "conformance"] {
        let (descriptor, folder) = (test_schema(name), tempfile::tempdir().unwrap());
        ProtoGenerator::default().write_to(&descriptor, folder.path()).unwrap();
        let files = ProtoGenerator::default().generate(&descriptor).files;
        let compiled =
            protox::compile(files.iter().map(|file| &file.path), [folder.path()]).unwrap();
        assert_eq!(compiled.file.len(), descriptor.modules.len());
    }
}

#[test]
fn unchanged_files_are_not_touched_and_stale_ones_go() {
    let a = r#"<struct name="A"/>"#;
    let schema = Schema::new(&[("kept", a), ("stale", a), ("edited", a)]);
    let out = schema.path("out");
    ProtoGenerator::default().write_to(&schema.descriptor(), &out).unwrap();
    File::options()
        .write(true)
        .open(out.join("kept.proto"))
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    schema.write("out/edited.proto", "// now mine");

    ProtoGenerator::default().write_to(&Schema::new(&[("kept", a)]).descriptor(), &out).unwrap();
    assert_eq!(
        fs::metadata(out.join("kept.proto")).unwrap().modified().unwrap(),
        SystemTime::UNIX_EPOCH
    );
    assert_eq!(
        (out.join("stale.proto").exists(), out.join("edited.proto").exists()),
        (false, true)
    );
}

#[test]
fn a_users_file_is_never_overwritten() {
    let schema = Schema::new(&[("game", r#"<struct name="A"/>"#)]);
    schema.write("out/manifest.json", "{}");
    let error = PackageGenerator::default()
        .write_to(&schema.descriptor(), &schema.path("out"))
        .unwrap_err();
    assert!(error.to_string().contains("was not written by xmldef"));
    assert_eq!(fs::read_dir(schema.path("out")).unwrap().count(), 1);
}

#[test]
fn a_generator_cannot_leave_its_folder() {
    struct Escaping;
    impl Generator for Escaping {
        fn target(&self) -> &str {
            "escaping"
        }

        fn generate(&self, _: &Descriptor) -> Generated {
            let mut generated = Generated::default();
            generated.add_file("../outside", "");
            generated
        }
    }
    let schema = Schema::new(&[("game", r#"<struct name="A"/>"#)]);
    assert!(Escaping.write_to(&schema.descriptor(), &schema.path("out")).is_err());
    assert!(!schema.path("outside").exists());
}

#[test]
fn the_manuals_xsd_is_the_one_that_init_writes() {
    let read = |path| fs::read(crate::support::repository().join(path)).unwrap();
    assert_eq!(read("docs/xmldef.xsd"), read("xmldef-build/templates/init/xmldef.xsd"));
}
