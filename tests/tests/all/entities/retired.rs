//! `<Retired>`, from the XML to the descriptor.

use xmldef_build::client_profile;
use xmldef_build::descriptor::{Definition, Descriptor};

use crate::support::Schema;

const AVATAR: &str = "scripts/entity_defs/Avatar.def";
const GOLD: &str = "<Type>INT8</Type><Flags>BASE</Flags><Persistent>true</Persistent>";

/// One entity, `A`, with a parent, an interface and a dict. Each `@name` is where a test may put a tag.
fn project(dialect: &str, place: &str, tag: &str) -> Schema {
    let (types, list, interfaces) = if dialect == "kbengine" {
        ("types.xml", "@group<A>@entry</A>", "<Interfaces><Interface>I</Interface></Interfaces>")
    } else {
        (
            "alias.xml",
            "<ClientServerEntities>@group<A>@entry</A></ClientServerEntities>",
            "<Implements><Interface>I</Interface></Implements>",
        )
    };
    let files = [
        ("entities.xml".to_owned(), format!("<root>@list{list}</root>")),
        (
            "entity_defs/A.def".to_owned(),
            format!(
                "<root>@root<Parent>P</Parent>{interfaces}<Properties>@block<gold>{GOLD}@property</gold>\
                 <bag><Type>BAG</Type><Flags>BASE_AND_CLIENT</Flags></bag></Properties></root>"
            ),
        ),
        ("entity_defs/P.def".to_owned(), "<root><!---->@parent</root>".to_owned()),
        ("entity_defs/interfaces/I.def".to_owned(), "<root><!---->@interface</root>".to_owned()),
        (
            format!("entity_defs/{types}"),
            "<root><BAG>FIXED_DICT@dict<Properties>@keys<size><Type>INT8</Type>@inside</size>\
             <heat><Type>INT8</Type><Persistent>false</Persistent></heat></Properties></BAG></root>"
                .to_owned(),
        ),
    ];
    let schema = Schema::of_entities(&format!(r#"dialect="{dialect}""#), &[]);
    for (path, text) in files {
        let mut text = text.replace(place, tag);
        for other in [ENTITY_PLACES, PROPERTY_PLACES, KEY_PLACES].concat() {
            text = text.replace(other, "");
        }
        schema.write(&format!("scripts/{path}"), text);
    }
    schema
}

const DIALECTS: [&str; 2] = ["kbengine", "bigworld"];
const ENTITY_PLACES: &[&str] = &["@list", "@group", "@entry"];
const PROPERTY_PLACES: &[&str] = &["@root", "@block", "@property", "@parent", "@interface"];
const KEY_PLACES: &[&str] = &["@dict", "@keys", "@inside"];

/// The retired entities, properties of `A` and keys of `BAG`.
fn retired(descriptor: &Descriptor) -> [Vec<String>; 3] {
    let entities = descriptor.entities.as_ref().unwrap();
    let bag = descriptor.types.iter().find(|ty| ty.name() == "BAG").unwrap();
    let Definition::Struct(bag) = &bag.definition else { panic!("BAG is a dict") };
    [entities.retired.clone(), entities.find("A").unwrap().retired.clone(), bag.retired.clone()]
}

#[test]
fn a_tag_counts_in_each_place_and_disturbs_neither_engine_nor_clients() {
    let tags = "<Retired> old.b </Retired><Retired>old.a</Retired><Retired>old.b</Retired>";
    for dialect in DIALECTS {
        let plain = project(dialect, "@list", "").descriptor();
        assert!(!plain.to_json().contains("retired"));
        for (level, places) in [ENTITY_PLACES, PROPERTY_PLACES, KEY_PLACES].into_iter().enumerate()
        {
            for place in places {
                let compiled = project(dialect, place, tags).load().unwrap();
                assert!(compiled.warnings.is_empty(), "{dialect} {place}: {:?}", compiled.warnings);
                let descriptor = compiled.descriptor;
                let mut expected: [Vec<&str>; 3] = Default::default();
                expected[level] = vec!["old.a", "old.b"];
                assert_eq!(retired(&descriptor), expected, "{dialect} {place}");

                let tables = |of: &Descriptor| of.entities.clone().unwrap().engine_tables;
                assert_eq!(tables(&descriptor), tables(&plain), "{dialect} {place}");
                assert_eq!(client_profile(&descriptor), client_profile(&plain));
                assert_ne!(descriptor.package.schema_root_hash, plain.package.schema_root_hash);
                assert_eq!(Descriptor::from_bytes(&descriptor.to_binary()).unwrap(), descriptor);
            }
        }
    }
}

#[test]
fn only_what_is_no_longer_stored_can_be_retired() {
    for dialect in DIALECTS {
        let retiring = |place, name| project(dialect, place, &format!("<Retired>{name}</Retired>"));
        for (place, name) in
            [("@list", "A"), ("@root", "gold"), ("@parent", "gold"), ("@dict", "size")]
        {
            assert_eq!(
                retiring(place, name).errors(),
                [format!("`{name}` is retired, but still stored")]
            );
        }
        assert_eq!(retired(&retiring("@root", "bag").descriptor())[1], ["bag"]);
        assert_eq!(retired(&retiring("@dict", "heat").descriptor())[2], ["heat"]);
        assert_eq!(retiring("@root", "a, b").errors(), ["`<Retired>` takes one name"]);

        let warnings = retiring("@root", "").load().unwrap().warnings;
        assert!(warnings[0].to_string().contains("it holds one name"), "{}", warnings[0]);
    }
}

#[test]
fn slots_and_the_properties_of_components_are_retired_too() {
    let schema = Schema::copy_of("realm");
    schema.edit(AVATAR, "<Components>", "<Components><Retired>magic</Retired>").edit(
        "scripts/entity_defs/components/Combat.def",
        "<root>",
        "<root><Retired>rage</Retired>",
    );
    let entities = schema.descriptor().entities.unwrap();
    assert_eq!(entities.find("Avatar").unwrap().retired, ["magic"]);
    assert_eq!(entities.find("Combat").unwrap().retired, ["rage"]);

    schema.edit(AVATAR, ">magic<", ">combat<");
    assert_eq!(schema.errors().last().unwrap(), "`combat` is retired, but still stored");
}

#[test]
fn an_entity_or_a_property_can_still_be_called_retired() {
    for dialect in DIALECTS {
        let schema = project(dialect, "@block", &format!("<Retired>{GOLD}</Retired>"));
        schema.edit("scripts/entities.xml", "<A>", "<Retired/><A>");
        schema.write("scripts/entity_defs/Retired.def", "<root><!----></root>");
        let descriptor = schema.descriptor();
        assert!(!descriptor.to_json().contains("retired"));
        let entities = descriptor.entities.unwrap();
        assert!(entities.find("Retired").is_some());
        assert_eq!(entities.find("A").unwrap().properties[0].field.name, "Retired");
    }
}
