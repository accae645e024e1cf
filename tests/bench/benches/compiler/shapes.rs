//! Schemas in which one thing grows. Names have one length, so the input grows as the count does.

use std::{fs, io};

use tempfile::TempDir;

/// The file that says that a folder's schema is meant to have errors.
pub const FAULTY: &str = "faulty";

pub struct Shape {
    pub name: &'static str,
    /// The count that is multiplied by ten.
    pub size: usize,
    schema: fn(usize, Version) -> Schema,
}

/// `diff` compares the two. All other stages take the new one.
#[derive(Clone, Copy, PartialEq)]
enum Version {
    Old,
    New,
}

struct Schema {
    /// The manifest's.
    entries: String,
    files: Vec<(String, String)>,
}

pub const ALL: &[Shape] = &[
    shape("fields of a struct", 400, fields),
    shape("items of an enum", 1000, items),
    shape("routes", 100, routes),
    shape("modules", 50, modules),
    shape("heirs of one parent", 20, native_heirs),
    shape("heirs of one parent, KBEngine", 20, kbengine_heirs),
    shape("heirs of one parent, BigWorld", 20, bigworld_heirs),
    shape("errors in a file, all shown", 30, errors),
    shape("errors in a file, most only counted", 1000, errors),
    shape("errors in a file of one line", 30, errors_in_one_line),
    shape("errors that name a second place", 15, errors_of_repetition),
    shape("errors in a .def", 30, errors_in_a_definition),
    shape("oneofs of a struct", 200, many_oneofs),
    shape("fields of a oneof", 400, one_wide_oneof),
    shape("defaults from one enum", 400, defaults_of_a_long_enum),
    shape("reserved ids", 400, reserved_ids),
    shape("new fields of a wide struct", 200, new_fields_of_a_wide_struct),
    shape("renamed properties", 200, renamed_properties),
    shape("overridden properties", 200, overridden_properties),
    shape("ignored tags", 30, ignored_tags),
    shape("keys of a dict's first value", 400, first_value_of_a_wide_dict),
];

const fn shape(name: &'static str, size: usize, schema: fn(usize, Version) -> Schema) -> Shape {
    Shape { name, size, schema }
}

impl Shape {
    /// A folder with the two versions, in `old` and `new`.
    pub fn write(&self, size: usize) -> io::Result<TempDir> {
        let root = tempfile::tempdir()?;
        if self.name.starts_with("errors") {
            fs::write(root.path().join(FAULTY), "")?;
        }
        for (name, version) in [("old", Version::Old), ("new", Version::New)] {
            let folder = root.path().join(name);
            fs::create_dir_all(folder.join("entity_defs"))?;
            let Schema { entries, files } = (self.schema)(size, version);
            let attributes = r#"name="a" version="1" packageId="a" codeNamespace="Game""#;
            let manifest = format!("<protocol-manifest {attributes}>{entries}</protocol-manifest>");
            fs::write(folder.join("manifest.xml"), manifest)?;
            for (path, text) in files {
                fs::write(folder.join(path), text)?;
            }
        }
        Ok(root)
    }
}

/// What `item` gives for each number from 1 to `size`, a line each.
fn each(size: usize, item: impl Fn(usize) -> String) -> String {
    (1..=size).map(|number| item(number) + "\n").collect()
}

fn module(declarations: &str) -> Schema {
    Schema {
        entries: r#"<module name="a" path="a.xml"/>"#.into(),
        files: vec![("a.xml".into(), format!("<protocol>{declarations}</protocol>"))],
    }
}

/// A module whose struct `S` holds `members`, and is sent by clients.
fn message(members: &str, others: &str) -> Schema {
    let route = r#"<message id="1" name="A.a" direction="c2s" request="S"/>"#;
    module(&format!(r#"<struct name="S">{members}</struct>{others}{route}"#))
}

/// Past the ids that protobuf keeps for itself, and so with a tag of one length.
fn field_id(number: usize) -> usize {
    20_000 + number
}

fn field(number: usize, ty: &str) -> String {
    format!(r#"<field id="{}" name="f{number:06}" type="{ty}"/>"#, field_id(number))
}

fn enumeration(size: usize) -> String {
    let items = each(size, |value| format!(r#"<item name="I{value:06}" value="{value}"/>"#));
    format!(r#"<enum name="E">{items}</enum>"#)
}

fn fields(size: usize, _: Version) -> Schema {
    let types = ["uint32", "string", "list[float]", "map[string,T]", "T", "E"];
    let members = each(size, |number| field(number, types[number % types.len()]));
    let inner = format!(r#"<struct name="T">{}</struct>"#, field(1, "bool"));
    message(&members, &(inner + &enumeration(2)))
}

fn items(size: usize, _: Version) -> Schema {
    message(&field(1, "E"), &enumeration(size))
}

/// A route of one of the four kinds, with a struct of its own that holds a `ty`.
fn route(number: usize, ty: &str) -> String {
    let body = format!("R{number:06}");
    let kind = match number % 4 {
        0 => r#"direction="c2s""#.into(),
        1 => r#"direction="s2c""#.into(),
        2 => format!(r#"direction="c2s" response="{body}""#),
        _ => format!(r#"direction="c2s" item="{body}""#),
    };
    format!(
        r#"<struct name="{body}">{}</struct><message id="{number}" name="A.r{number:06}" request="{body}" {kind}/>"#,
        field(1, ty)
    )
}

fn routes(size: usize, _: Version) -> Schema {
    module(&each(size, |number| route(number, "string")))
}

/// Every other module has only a type, which the route of the next one uses.
fn modules(size: usize, _: Version) -> Schema {
    let entries =
        each(size, |number| format!(r#"<module name="m{number:06}" path="{number}.xml"/>"#));
    let mut files = Vec::new();
    for number in 1..=size {
        let declarations = if number % 2 == 1 {
            format!(r#"<struct name="T">{}</struct>"#, field(1, "bool"))
        } else {
            route(number, &format!("m{:06}.T", number - 1))
        };
        files.push((format!("{number}.xml"), format!("<protocol>{declarations}</protocol>")));
    }
    Schema { entries, files }
}

/// The parent has 20 properties and 30 methods, and each heir adds a property.
fn native_heirs(size: usize, _: Version) -> Schema {
    let property = |name: &str, place: &str| {
        format!(r#"<property name="{name}" type="int32" {place} persistent="true"/>"#)
    };
    let mut members =
        each(20, |number| property(&format!("p{number:02}"), r#"side="cell" visible="all""#));
    let arguments = field(1, "int32") + &field(2, "string");
    for side in ["base", "cell", "client"] {
        let callers = if side == "client" { "" } else { r#"callers="owner""# };
        members += &each(10, |number| {
            format!(
                r#"<method name="{side}{number:02}" side="{side}" {callers}>{arguments}</method>"#
            )
        });
    }
    let own = property("own", r#"side="base" visible="owner""#);
    let heirs = each(size, |number| {
        format!(r#"<entity name="H{number:06}" extends="Creature">{own}</entity>"#)
    });
    module(&format!(r#"<entity name="Creature" abstract="true">{members}</entity>{heirs}"#))
}

/// Each struct misspells the name of the one before it, so each error looks for a near name.
fn errors(size: usize, _: Version) -> Schema {
    module(&each(size, |number| {
        let member = field(1, &format!("Thnig{:06}", number - 1));
        format!(r#"<struct name="Thing{number:06}">{member}</struct>"#)
    }))
}

/// Each error points back to the first line.
fn errors_of_repetition(size: usize, _: Version) -> Schema {
    message(&each(size, |_| field(1, "bool")), "")
}

fn errors_in_one_line(size: usize, version: Version) -> Schema {
    let mut schema = errors(size, version);
    schema.files[0].1.retain(|character| character != '\n');
    schema
}

fn many_oneofs(size: usize, _: Version) -> Schema {
    let oneof =
        |number| format!(r#"<oneof name="o{number:06}">{}</oneof>"#, field(number, "string"));
    message(&each(size, oneof), "")
}

fn one_wide_oneof(size: usize, _: Version) -> Schema {
    let members = each(size, |number| field(number, "string"));
    message(&format!(r#"<oneof name="o">{members}</oneof>"#), "")
}

fn defaults_of_a_long_enum(size: usize, _: Version) -> Schema {
    let member =
        |number| field(number, "E").replace("/>", &format!(r#" default="I{number:06}"/>"#));
    message(&each(size, member), &enumeration(size))
}

fn reserved_ids(size: usize, version: Version) -> Schema {
    let member = |number| match version {
        Version::Old => field(2 * number, "bool"),
        Version::New => format!(r#"<reserved id="{}"/>"#, field_id(2 * number)),
    };
    message(&each(size, member), "")
}

fn new_fields_of_a_wide_struct(size: usize, version: Version) -> Schema {
    let added = if version == Version::New { size } else { 0 };
    let wide =
        format!(r#"<struct name="W">{}</struct>"#, each(size, |number| field(number, "bool")));
    message(&each(added, |number| field(number, "W")), &wide)
}

/// An engine's project, from the contents of the root of each file.
fn project(dialect: &str, roots: Vec<(String, String)>) -> Schema {
    let files =
        roots.into_iter().map(|(path, contents)| (path, format!("<root>{contents}</root>")));
    Schema {
        entries: format!(r#"<entities path="." dialect="{dialect}"/>"#),
        files: files.collect(),
    }
}

/// A BigWorld project of one entity, whose `.def` holds `definition`.
fn entity(definition: &str, aliases: &str) -> Schema {
    let roots = vec![
        ("entities.xml".into(), "<A/>".into()),
        ("entity_defs/A.def".into(), definition.into()),
        ("entity_defs/alias.xml".into(), aliases.into()),
    ];
    project("bigworld", roots)
}

fn property(name: &str, ty: &str, flags: &str) -> String {
    let storage = "<Persistent>true</Persistent>";
    format!("<{name}><Type>{ty}</Type><Flags>{flags}</Flags>{storage}</{name}>")
}

/// The parent has 20 properties and 30 methods, and each heir adds a property.
fn heirs(dialect: &str, size: usize) -> Schema {
    let properties = each(20, |number| property(&format!("p{number:02}"), "INT32", "ALL_CLIENTS"));
    let mut parent = format!("<Properties>{properties}</Properties>");
    for (side, exposed) in [("Base", "<Exposed/>"), ("Cell", "<Exposed/>"), ("Client", "")] {
        let methods = each(10, |number| {
            let name = format!("on{side}{number:02}");
            format!("<{name}>{exposed}<Arg>INT32</Arg><Arg>STRING</Arg></{name}>")
        });
        parent += &format!("<{side}Methods>{methods}</{side}Methods>");
    }
    let mut roots = vec![
        ("entities.xml".into(), each(size, |number| format!("<H{number:06}/>"))),
        ("entity_defs/Creature.def".into(), parent),
    ];
    for number in 1..=size {
        let own = property("own", "INT32", "BASE_AND_CLIENT");
        let heir = format!("<Parent>Creature</Parent><Properties>{own}</Properties>");
        roots.push((format!("entity_defs/H{number:06}.def"), heir));
    }
    project(dialect, roots)
}

fn kbengine_heirs(size: usize, _: Version) -> Schema {
    heirs("kbengine", size)
}

fn bigworld_heirs(size: usize, _: Version) -> Schema {
    heirs("bigworld", size)
}

fn errors_in_a_definition(size: usize, _: Version) -> Schema {
    let aliases = each(size, |number| format!("<THING{number:06}>INT8</THING{number:06}>"));
    let member = |number| property(&format!("p{number:06}"), &format!("THNIG{number:06}"), "BASE");
    entity(&format!("<Properties>{}</Properties>", each(size, member)), &aliases)
}

fn renamed_properties(size: usize, version: Version) -> Schema {
    let letter = if version == Version::Old { 'a' } else { 'b' };
    let properties = each(size, |number| property(&format!("{letter}{number:06}"), "INT8", "BASE"));
    entity(&format!("<Properties>{properties}</Properties>"), "")
}

fn overridden_properties(size: usize, _: Version) -> Schema {
    let [shown, hidden] = ["ALL_CLIENTS", "BASE"]
        .map(|flags| each(size, |number| property(&format!("p{number:06}"), "INT8", flags)));
    entity(&format!("<Properties>{shown}{hidden}</Properties>"), "")
}

fn ignored_tags(size: usize, _: Version) -> Schema {
    entity(&each(size, |number| format!("<t{number:06}/>")), "")
}

fn first_value_of_a_wide_dict(size: usize, _: Version) -> Schema {
    let keys = each(size, |number| format!("<k{number:06}><Type>ONE</Type></k{number:06}>"));
    let aliases = format!(
        "<ONE>INT8<Default>1</Default></ONE><D>FIXED_DICT<Properties>{keys}</Properties></D>"
    );
    entity(&format!("<Properties>{}</Properties>", property("p", "D", "ALL_CLIENTS")), &aliases)
}
