//! Schemas with one stored entity, `Hero`, written in a line or two.

use xmldef_build::descriptor::Descriptor;

use super::Schema;

/// Each property is `name TYPE`, with any further tags after a second space, or is a tag itself.
pub fn hero(properties: &[impl AsRef<str>]) -> Descriptor {
    hero_schema(properties, &["id UINT32"]).descriptor()
}

/// A hero that has a `bag` of items with these keys.
pub fn hero_with_bag(keys: &[&str]) -> Descriptor {
    hero_schema(&["bag ARRAY<of>ITEM</of>"], keys).descriptor()
}

/// The `keys` are those of the dict `ITEM`.
pub fn hero_schema(properties: &[impl AsRef<str>], keys: &[&str]) -> Schema {
    let properties = members(properties, "<Flags>BASE</Flags><Persistent>true</Persistent>");
    let definition = format!("<root><Properties>{properties}</Properties></root>");
    let keys = members(keys, "");
    let types = format!("<root><ITEM>FIXED_DICT<Properties>{keys}</Properties></ITEM></root>");
    let files = [
        ("entities.xml", "<root><Hero/></root>"),
        ("entity_defs/Hero.def", &definition),
        ("entity_defs/types.xml", &types),
    ];
    Schema::of_entities(r#"dialect="kbengine""#, &files)
}

fn members(lines: &[impl AsRef<str>], common_tags: &str) -> String {
    let mut xml = String::new();
    for line in lines.iter().map(AsRef::as_ref) {
        if line.starts_with('<') {
            xml += line;
            continue;
        }
        let (name, rest) = line.split_once(' ').unwrap();
        let (ty, tags) = rest.split_once(' ').unwrap_or((rest, ""));
        xml += &format!("<{name}><Type>{ty}</Type>{common_tags}{tags}</{name}>");
    }
    xml
}

pub const GOLD: &str = "gold UINT32";
pub const COINS: &str = "coins UINT32";
pub const COINS_FROM_GOLD: &str = "coins UINT32 <RenamedFrom>gold</RenamedFrom>";
pub const RETIRED_GOLD: &str = "<Retired>gold</Retired>";
pub const XP: &str = "xp UINT32";

/// The ways to write a rename of `gold` that is none.
pub const FAILED_RENAMES: [&str; 4] = [
    COINS,
    "coins UINT32 <RenamedFrom>glod</RenamedFrom>",
    "coins UINT32 <RenameFrom>gold</RenameFrom>",
    "<gold><Type>UINT32</Type><Flags>BASE</Flags><Persistant>true</Persistant></gold>",
];

/// A hero that a module declares beside `types`. Each property is `name type`, with any further
/// attributes after a second space, or is an element itself.
pub fn native_hero(properties: &[impl AsRef<str>], types: &str) -> Descriptor {
    let mut xml = String::new();
    for line in properties.iter().map(AsRef::as_ref) {
        if line.starts_with('<') {
            xml += line;
            continue;
        }
        let (name, rest) = line.split_once(' ').unwrap();
        let (ty, attributes) = rest.split_once(' ').unwrap_or((rest, ""));
        xml += &format!(
            "<property name='{name}' type='{ty}' side='base' persistent='true' {attributes}/>"
        );
    }
    Schema::new(&[("world", &format!("{types}<entity name='Hero'>{xml}</entity>"))]).descriptor()
}

/// The struct `Item`. Each field is `id name type` with any further attributes, or is an element.
pub fn item_struct(attributes: &str, fields: &[&str]) -> String {
    let mut xml = format!("<struct name='Item' {attributes}>");
    for line in fields {
        if line.starts_with('<') {
            xml += line;
            continue;
        }
        let words = Vec::from_iter(line.split(' '));
        let more = words[3..].join(" ");
        xml +=
            &format!("<field id='{}' name='{}' type='{}' {more}/>", words[0], words[1], words[2]);
    }
    xml + "</struct>"
}

/// The enum `Rank`. Each item is `name=number`, or is an element.
pub fn rank_enum(attributes: &str, items: &[&str]) -> String {
    let mut xml = format!("<enum name='Rank' {attributes}>");
    for line in items {
        match line.split_once('=').filter(|_| !line.starts_with('<')) {
            Some((name, number)) => xml += &format!("<item name='{name}' value='{number}'/>"),
            None => xml += line,
        }
    }
    xml + "</enum>"
}
