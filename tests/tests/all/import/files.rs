//! The files that an import reads and writes.

use super::{Protos, single};

const CLEAN: &str = "// Für\nedition = '2023';\npackage p;\n// 生命\n// two\nmessage M {\n  int32 a = 1; // é\n  reserved b;\n}\n";

#[test]
fn files_as_people_save_them_give_the_same_xml() {
    let import = |bytes: Vec<u8>| {
        let protos = single("");
        protos.0.write("main.proto", bytes);
        assert_eq!(protos.import(), [""; 0]);
        protos.read("p.xml")
    };
    let clean = import(CLEAN.into());
    let marked = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    assert_eq!(import(marked.encode_utf16().flat_map(u16::to_le_bytes).collect()), clean);
    assert_eq!(import(marked.encode_utf16().flat_map(u16::to_be_bytes).collect()), clean);
    assert_eq!(import(marked.into()), clean);
    assert_eq!(import(CLEAN.replace('\n', "\r").into()), clean);
}

#[test]
fn a_comment_in_another_encoding_is_a_warning() {
    let protos = single("");
    protos.0.write("main.proto", b"message M {}\n// \xc9\xfa\xc3\xfc\n");
    let warning = "main.proto:2: the text in this file that is not valid UTF-8 is not carried";
    assert_eq!(protos.import(), [warning]);
}

#[test]
fn each_fault_names_its_place_and_nothing_is_written() {
    for (text, fault) in [
        ("message M {\n optional int32 a = ; }", "main.proto:2: expected an integer"),
        ("edition = '2023'; message M {\n int32 a = 1; Gone b = 2; }", "main.proto:2: name 'Gone'"),
        ("\nedition = '2099';", "main.proto:2: this edition is not known"),
        ("\nimport 'gone.proto';", "main.proto:2: cannot find `gone.proto`"),
        ("\nimport 'main.proto';", "main.proto:2: a cycle of imports"),
        ("message M {\n repeated int32 a = 1 [packed = yes]; }", "main.proto:2: `packed` must be"),
        (
            "edition = '2023'; message M {}\noption features.field_presence = implicit;",
            "main.proto:2: `features.field_presence` must be",
        ),
        (
            "syntax = 'proto3'; enum E { A = 1; }\nmessage M { E e = 1; }",
            "main.proto:2: `E` has no zero",
        ),
        ("m\0e\0s\0", "main.proto:1: the file holds a NUL character"),
        ("", "these files declare no message, enum or service"),
        (&"message M {".repeat(100_000), "main.proto:1: "),
    ] {
        let protos = single(text);
        let errors = protos.try_import().unwrap_err();
        assert!(errors[0].starts_with(fault), "{errors:?}");
        assert!(!protos.0.path("manifest.xml").exists());
    }
}

#[test]
fn a_character_that_looks_like_a_space_is_named() {
    let protos = single("message\u{a0}M {}");
    let folder = protos.0.path("");
    let error = xmldef_build::import_proto(&[folder.join("main.proto")], &[&folder], &folder);
    assert!(error.unwrap_err().to_string().contains("U+00A0 can stand only in a comment"));
}

#[test]
fn a_file_that_is_cut_or_has_a_gap_never_panics() {
    let protos = single("");
    let text = format!(
        "{CLEAN}/* c */ export enum E {{ A = 0 [(o) = {{ s: '\\'' }}]; }} message N {{ extensions 1 [a = -inf]; }}"
    );
    let mut refused = 0;
    for (at, character) in text.char_indices() {
        for rest in ["", &text[at + character.len_utf8()..]] {
            protos.0.write("main.proto", format!("{}{rest}", &text[..at]));
            refused += usize::from(protos.try_import().is_err());
        }
    }
    assert!(refused > text.len() / 2);
}

#[test]
fn a_file_is_read_once_by_whatever_name() {
    let protos = Protos::new(&[
        ("main.proto", "import 'sub/a.proto'; import 'sub/b.proto';"),
        ("sub/a.proto", "import 'b.proto'; message A { optional B b = 1; }"),
        ("sub/b.proto", "message B {}"),
    ]);
    protos.import();
    assert_eq!(protos.type_names(), ["global.A", "global.B"]);
}

#[test]
fn an_import_replaces_only_what_nobody_has_edited() {
    let protos = single("package p; message A {}");
    protos.import();
    protos.0.write("p.xml", protos.read("p.xml").replace('\n', "\r\n"));
    protos.0.write("main.proto", "package p; message B {}");
    protos.import();
    assert_eq!(protos.type_names(), ["p.B"]);

    protos.0.edit("manifest.xml", "1.0.0", "2.0.0");
    protos.0.write("main.proto", "package p; message C {}");
    assert!(
        protos.try_import().unwrap_err()[0].contains("manifest.xml` is yours or has been edited")
    );
    assert_eq!(protos.type_names(), ["p.B"]);
    assert_eq!(protos.descriptor().package.version, "2.0.0");
}

#[test]
fn a_large_package_is_split_into_files() {
    let comment = format!("// {}\n", "\"".repeat(800_000));
    let protos = single(&format!("package p;\n{comment}message A {{}}\n{comment}message B {{}}"));
    protos.import();
    protos.assert_has("manifest.xml", &[r#"path="p""#]);
    protos.assert_has("p/0002.xml", &[r#"<struct name="B""#]);
}

#[test]
fn a_file_may_be_given_by_its_path_in_an_include_folder() {
    let protos = Protos::new(&[("vendor/game/shop.proto", "message Order {}")]);
    let includes = [protos.0.path("vendor")];
    xmldef_build::import_proto(
        &[std::path::PathBuf::from("game/shop.proto")],
        &includes,
        protos.0.path(""),
    )
    .unwrap();
    assert_eq!(protos.type_names(), ["global.Order"]);
}
