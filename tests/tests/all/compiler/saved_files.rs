//! Files as people really save and type them.

use crate::support::Schema;

const CLEAN: &str = r#"<protocol name="game">
  <struct name="Hero" doc="勇者
    at rest">
    <field id="16" name="tags" type="map&lt;uint32,string&gt;"/>
    <field id="17" name="pet" type="Hero" optional="true"/>
  </struct>
  <message id="1" name="Hero.spawn" direction="client_to_server" kind="send" request="Hero"/>
</protocol>
"#;

fn saved_as(bytes: impl AsRef<[u8]>) -> Schema {
    let schema = Schema::new(&[("game", "")]);
    schema.write("game/main.xml", bytes);
    schema
}

fn declared(encoding: &str) -> String {
    format!("<?xml version=\"1.0\" encoding=\"{encoding}\"?>\n{CLEAN}")
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn gbk(text: &str) -> Vec<u8> {
    encoding_rs::GBK.encode(text).0.into()
}

#[test]
fn encodings_line_ends_spaces_and_case_do_not_matter() {
    let typed = [
        ("<struct", "<Struct"),
        ("</struct", "</Struct"),
        ("optional=\"true", "Optional=\" TRUE "),
        ("map&lt;uint32,string&gt;", "Map< UInt32 , String >"),
        ("client_to_server", "C2S"),
        ("\"send\"", "'Send'"),
        ("\"16\"", "\" 0X10\u{a0}\""),
        ("name=\"pet\"", "name = \"pet \""),
    ];
    let expected = saved_as(CLEAN).descriptor();
    for variant in [
        format!("\u{feff}{CLEAN}").into_bytes(),
        format!("\u{feff}{}", declared("GBK")).into(),
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        utf16(&format!("\u{feff}{}", declared("UTF-16")), u16::to_le_bytes),
        utf16(&format!("\u{feff}{CLEAN}"), u16::to_be_bytes),
        declared("utf-16").into(),
        gbk(&declared("gb2312")),
        [gbk("<!-- 注释 -- in GBK -->"), CLEAN.into()].concat(),
        typed.iter().fold(CLEAN.to_owned(), |text, (from, to)| text.replace(from, to)).into(),
    ] {
        assert_eq!(
            saved_as(&variant).descriptor(),
            expected,
            "{}",
            String::from_utf8_lossy(&variant)
        );
    }
}

#[test]
fn bytes_that_do_not_decode_name_the_cause() {
    assert_eq!(saved_as(gbk(CLEAN)).errors(), ["these bytes are not valid UTF-8"]);
    assert_eq!(saved_as(declared("klingon")).errors(), ["unknown encoding `klingon`"]);
    assert_eq!(
        saved_as(utf16(CLEAN, u16::to_le_bytes)).errors(),
        ["the file holds a NUL character"]
    );
    assert_eq!(saved_as("").errors(), ["the file holds no XML element"]);
}

#[test]
fn a_module_folder_may_hold_other_things_and_have_any_name() {
    let schema = Schema::new(&[]);
    schema.write_manifest(r#"<module name="game" path=".\协议 v1\game\"/>"#);
    schema.write("协议 v1/game/Main.XML", CLEAN);
    for stray in [".hidden.xml", "Main.xml~", "Main.xml.bak", "README.md", "old/Main.xml"] {
        schema.write(&format!("协议 v1/game/{stray}"), "<broken");
    }
    let compiled = schema.load().unwrap();
    assert_eq!(compiled.descriptor.modules[0].path, "协议 v1/game");
    assert_eq!(compiled.descriptor.types, saved_as(CLEAN).descriptor().types);
    assert!(
        matches!(&compiled.warnings[..], [only] if only.message().ends_with("old` are not read"))
    );
}

#[test]
fn a_module_may_be_the_manifests_own_folder() {
    let schema = Schema::new(&[]);
    schema.write_manifest(r#"<module name="game" path="."/>"#);
    schema.write("hero.xml", CLEAN);
    assert_eq!(schema.descriptor().types.len(), 1);
}

#[test]
fn a_scalar_in_another_case_is_ambiguous_if_some_module_declares_it() {
    let user = r#"<struct name="Hero"><field id="1" name="name" type="String"/></struct>"#;
    assert_eq!(
        Schema::new(&[("text", r#"<struct name="String"/>"#), ("game", user)]).errors(),
        ["the type `String` is ambiguous"]
    );
}

#[test]
fn a_file_cut_anywhere_gives_exactly_one_located_error() {
    let schema = saved_as("");
    for len in 0..CLEAN.trim_end().len() {
        schema.write("game/main.xml", &CLEAN.as_bytes()[..len]);
        let error = schema.load().unwrap_err();
        assert!(
            matches!(error.diagnostics(), [only] if only.location().is_some()),
            "{len}: {error}"
        );
    }
}

#[test]
fn the_path_of_the_entities_has_one_spelling() {
    let files = [("entities.xml", "<root><Rock/></root>"), ("entity_defs/Rock.def", "<root/>")];
    let schema = Schema::of_entities(r#"dialect="kbengine""#, &files);
    let clean = schema.descriptor();
    assert_eq!(schema.edit("manifest.xml", "scripts", ".\\scripts\\").descriptor(), clean);
}
