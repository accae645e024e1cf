//! Names that protobuf allows and the schema language does not.

use super::{Protos, single};

#[test]
fn names_that_would_collide_gain_a_number() {
    let long = "L".repeat(200);
    let blank = "_".repeat(200);
    let protos = single(&format!(
        "syntax = 'proto3'; package p;
         message A {{ message B {{}} }}
         message AB {{ A.B inner = 1; }}
         message int8 {{}} message String {{}} message _1 {{}} message {long} {{}}
         message {blank}a {{}}
         message Fields {{
           int32 room_id = 1; int32 roomId = 2; int32 room_id_2 = 3; int32 roomid = 4;
           oneof RoomId {{ int8 type = 5; String self = 6; string _ = 7; }}
           reserved 'RoomId_4', 'not, a name';
         }}
         enum Version {{ V_1_0 = 0; V_10 = 1; }}"
    ));
    let warnings = protos.import();
    assert!(warnings.contains(&"main.proto:2: `A.B` is named `AB_2`".into()), "{warnings:?}");
    protos.assert_has(
        "p.xml",
        &[
            r#"name="inner" type="AB_2""#,
            r#"<struct name="x1""#,
            r#"id="2" name="roomId_3""#,
            r#"id="3" name="room_id_2""#,
            r#"id="4" name="roomid""#,
            r#"name="type" type="int8_2""#,
            r#"name="self" type="String""#,
            r#"<item name="V_10_2" value="1"/>"#,
        ],
    );
}

#[test]
fn packages_get_modules_and_files_of_their_own() {
    let packages = ["entities", "manifest", "a.b", "a_b", "aB", "ab", "global", "con"];
    let protos = single("");
    let mut main = String::new();
    for (number, package) in packages.iter().enumerate() {
        let service = "service S { rpc Get(M) returns (M); }";
        protos.0.write(
            &format!("{number}.proto"),
            format!("package {package}; message M {{}} {service}"),
        );
        main += &format!("import '{number}.proto';");
    }
    protos.0.write("main.proto", main + "message M {}");
    protos.import();
    assert_eq!(
        protos.type_names().join(" ").replace(".M", ""),
        "aB_2 a_b a_b_3 ab con entities_2 global global_2 manifest"
    );
    protos.assert_has("manifest.xml", &[r#"path="manifest_.xml""#, r#"path="con_.xml""#]);
    protos.assert_has("ab.xml", &[r#"name="ab.S.Get""#]);
}

#[test]
fn packages_in_a_circle_share_a_module() {
    let protos = Protos::new(&[
        ("main.proto", "package a; import 'b.proto'; message Top { optional b.Same b = 1; }"),
        ("b.proto", "package b; import 'a.proto'; message Same { optional a.Same a = 1; }"),
        ("a.proto", "package a; message Same {}"),
    ]);
    assert_eq!(
        protos.import(),
        [
            "b.proto:1: the package `b` is part of the module `a`",
            "b.proto:1: `Same` is named `Same_2`"
        ]
    );
    assert_eq!(protos.type_names(), ["a.Same", "a.Same_2", "a.Top"]);
    protos.assert_has("a.xml", &[r#"name="b" type="Same_2""#, r#"name="a" type="Same""#]);
}
