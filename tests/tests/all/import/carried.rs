//! What each construct becomes.

use super::{Protos, single};
use crate::support::snippets;

#[test]
fn the_manual_shows_what_is_written() {
    let [proto] = snippets("docs/import.md", "proto").try_into().unwrap();
    let [xml] = snippets("docs/import.md", "xml").try_into().unwrap();
    let protos = Protos::new(&[("main.proto", "import 'shop.proto';"), ("shop.proto", &proto)]);
    assert!(protos.import().is_empty());
    protos.assert_has("game_shop.xml", &[&xml]);
}

#[test]
fn editions_take_each_feature_from_the_nearest_place() {
    let protos = single(
        r#"/* first */ edition = "2024";
        import option "missing/options.proto";
        option features = { field_presence: IMPLICIT repeated_field_encoding: EXPANDED };
        // Its doc.
        export message M {
          int32 plain = 1;.M inner = 2;
          int32 explicit = 3 [features.field_presence = EXPLICIT, default = 0];
          int32 needed = 4 [features.field_presence = LEGACY_REQUIRED];
          repeated int32 loose = 5;
          repeated int32 tight = 6 [features.repeated_field_encoding = PACKED];
          map<string, E> table = 7;
          oneof choice { string text = 8; }
          local enum E { A = 0; reserved B; reserved 5 to max; }
          reserved old, _older;
        }"#,
    );
    assert_eq!(protos.import(), [""; 0]);
    protos.assert_has(
        "global.xml",
        &[
            r#"keepUnknown="true" doc="Its doc.">"#,
            r#"name="plain" type="int32"/>"#,
            r#"name="inner" type="M" optional="true"/>"#,
            r#"name="explicit" type="int32" optional="true""#,
            "name=\"needed\" type=\"int32\" optional=\"true\">\n      <validate required=\"true\"/>",
            r#"name="loose" type="list[int32]" packed="false"/>"#,
            r#"name="tight" type="list[int32]"/>"#,
            r#"name="table" type="map[string,ME]"/>"#,
            r#"name="text" type="string"/>"#,
            r#"<reserved name="_older"/>"#,
            r#"<reserved name="B"/>"#,
            r#"<reserved range="5-2147483647"/>"#,
        ],
    );
}

#[test]
fn every_comment_stays_text() {
    let protos = single(
        "syntax = 'proto3';\n\
         // The package.\n\
         package p;\n\
         // A heading ---> with dashes-\n\
         \n\
         /** <b> & \"q\" \u{7}\u{ffff}\n  * 生命值 */\n\
         message M { // After the brace.\n\
           // Above.\n\
           int32 a = 1; // Beside.\n\
           // Above b.\n\
           int32 b = 2 [deprecated = true];\n\
           // int32 gone = 3;\n\
         }\n\
         // The end.",
    );
    protos.import();
    let descriptor = protos.descriptor();
    let lines = |doc: &Option<String>| {
        doc.as_ref().unwrap().lines().map(str::trim).collect::<Vec<_>>().join("|")
    };
    assert_eq!(lines(&descriptor.modules[0].doc), "The package.");
    assert_eq!(lines(&descriptor.types[0].doc), "<b> & \"q\"|生命值|After the brace.");
    protos.assert_has(
        "p.xml",
        &[
            "<!-- A heading - - -> with dashes- -->",
            "doc=\"Above.&#10;\n        Beside.\"",
            r#"deprecated="true" doc="Above b.""#,
            "<!-- int32 gone = 3; -->",
            "<!-- The end. -->",
        ],
    );
}

#[test]
fn of_the_well_known_types_only_those_in_use_come() {
    let protos = Protos::new(&[
        (
            "main.proto",
            "syntax = 'proto3'; package p;
             import 'google/protobuf/wrappers.proto'; import 'google/protobuf/struct.proto';
             import 'unused.proto'; import 'options.proto';
             message M { google.protobuf.BoolValue a = 1; google.protobuf.ListValue b = 2; }",
        ),
        ("unused.proto", "package q; message Unused {}"),
        (
            "options.proto",
            "package rules; import 'google/protobuf/descriptor.proto'; message Rule {}
             extend google.protobuf.FieldOptions { optional Rule rule = 5000; }",
        ),
    ]);
    assert_eq!(protos.import(), [""; 0]);
    assert_eq!(
        protos.type_names().join(" ").replace("google_protobuf.", ""),
        "BoolValue ListValue NullValue Struct Value p.M q.Unused"
    );
    protos.assert_has("p.xml", &["main.proto:3: not carried: options.proto"]);
}

#[test]
fn a_route_keeps_its_id_whatever_stands_beside_it() {
    let routes = |services: &str| {
        let protos = single(&format!("syntax = 'proto3'; package p; message M {{}} {services}"));
        protos.import();
        let methods = protos.descriptor().methods;
        let describe = |method: &xmldef_build::descriptor::Method| {
            format!("{} {} {:08x}", method.full_name, method.kind.as_str(), method.route_id)
        };
        methods.iter().map(describe).collect::<Vec<_>>()
    };
    let watch = "rpc Watch(M) returns (stream M);";
    assert_eq!(routes(&format!("service S {{ {watch} }}")), ["S.Watch stream dc478f84"]);
    let more =
        routes(&format!("service A {{ {watch} }} service S {{ rpc Get(M) returns (M); {watch} }}"));
    assert!(more[1].starts_with("S.Get call "));
    assert_eq!(more[2], "S.Watch stream dc478f84");
}

#[test]
fn routes_whose_ids_collide_both_get_one() {
    // The hashes of these two paths start alike.
    let protos = single(
        "syntax = 'proto3'; message M {}
         service S { rpc M6231(M) returns (M); rpc M8749(M) returns (M); }",
    );
    assert_eq!(protos.import(), ["main.proto:2: another route has the usual id of `S.M8749`"]);
    let methods = protos.descriptor().methods;
    assert_eq!(methods[0].route_id + 1, methods[1].route_id);
}
