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
    for name in ["features", "awkward", "conformance", "guild", "mixed"] {
        let (descriptor, folder) = (test_schema(name), tempfile::tempdir().unwrap());
        ProtoGenerator::default().write_to(&descriptor, folder.path()).unwrap();
        let files = ProtoGenerator::default().generate(&descriptor).files;
        let compiled =
            protox::compile(files.iter().map(|file| &file.path), [folder.path()]).unwrap();
        assert_eq!(compiled.file.len(), descriptor.modules.len());
    }
}

#[test]
fn exported_names_avoid_those_that_protoc_makes_up() {
    let schema = Schema::new(&[(
        "m",
        r#"<struct name="Player">
             <field id="1" name="Bag" type="map[int32,int32]"/>
             <field id="2" name="BagEntry" type="int32"/>
             <field id="3" name="BagEntry_2" type="int32"/>
             <field id="4" name="room_id" type="int32"/>
             <field id="5" name="roomid" type="int32"/>
             <field id="6" name="_hp" type="int32" optional="true"/>
             <field id="7" name="X_hp" type="int32"/>
             <field id="8" name="pets" type="map[int32,list[int32]]"/>
             <oneof name="PetsEntry"><field id="9" name="PetsValue" type="int32"/></oneof>
             <reserved name="roomid_2"/>
           </struct>
           <enum name="Mode"><item name="FastRun" value="0"/></enum>
           <enum name="ModeFast"><item name="Run2" value="0"/><item name="Run" value="1"/></enum>"#,
    )]);
    schema.edit("manifest.xml", r#"packageId="game""#, r#"packageId="game.2d""#);
    ProtoGenerator::default().write_to(&schema.descriptor(), &schema.path("out")).unwrap();
    let file = protox::compile(["m.proto"], [schema.path("out")]).unwrap().file.remove(0);

    assert_eq!(file.package(), "game._2d.m");
    let fields: Vec<_> = file.message_type[0].field.iter().map(|field| field.name()).collect();
    assert_eq!(
        fields.join(" "),
        "Bag BagEntry_3 BagEntry_2 room_id roomid_3 _hp X_hp_2 pets_2 PetsValue"
    );
    // Unlike protox, protoc takes `RUN2` and `RUN_2` for one name.
    let values: Vec<_> = file.enum_type[1].value.iter().map(|value| value.name()).collect();
    assert_eq!(values, ["MODE_FAST_RUN2", "MODE_FAST_RUN_3"]);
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
fn a_stale_file_goes_after_a_checkout_with_crlf() {
    let a = r#"<struct name="A"/>"#;
    let schema = Schema::new(&[("kept", a), ("stale", a)]);
    let out = schema.path("out");
    ProtoGenerator::default().write_to(&schema.descriptor(), &out).unwrap();
    for file in ["stale.proto", ".xmldef-files.json"] {
        let text = fs::read_to_string(out.join(file)).unwrap();
        fs::write(out.join(file), text.replace('\n', "\r\n")).unwrap();
    }

    ProtoGenerator::default().write_to(&Schema::new(&[("kept", a)]).descriptor(), &out).unwrap();
    assert!(!out.join("stale.proto").exists());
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
