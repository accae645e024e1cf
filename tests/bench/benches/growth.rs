//! Whether the compiler's time grows faster than the schema, for shapes that invite it to.
//!
//! Each shape is compiled, loaded, compared and generated from at two sizes, four times apart.
//! Work that grows with the schema shows a ratio near 4, and quadratic work one near 16.

use std::fs;
use std::path::Path;

use cpu_time::ThreadTime;
use xmldef_build::descriptor::Descriptor;
use xmldef_build::{
    Generator, LuaStubGenerator, ProtoGenerator, RustGenerator, UnityGenerator, diff,
};

const SMALL: usize = 2000;

/// A schema's `size`, and a letter that goes into the names of a second version.
type Shape = fn(usize, char) -> Files;

/// The entries of a manifest, and the files that they name.
type Files = (&'static str, Vec<(&'static str, String)>);

const SHAPES: [(&str, Shape); 9] = [
    ("many oneofs", many_oneofs),
    ("one wide oneof", one_wide_oneof),
    ("defaults of a long enum", defaults_of_a_long_enum),
    ("many reserved ids", many_reserved_ids),
    ("new fields of a wide struct", new_fields_of_a_wide_struct),
    ("renamed properties", renamed_properties),
    ("overridden properties", overridden_properties),
    ("ignored tags", ignored_tags),
    ("a wide dict's first value", first_value_of_a_wide_dict),
];

fn main() {
    let stages = ["compile", "load", "diff", "rust", "proto", "lua", "c#"];
    println!("| Shape | {} |", stages.join(" | "));
    for (name, shape) in SHAPES {
        let small = measure(shape, SMALL);
        let large = measure(shape, 4 * SMALL);
        let ratios: Vec<_> =
            large.iter().zip(small).map(|(large, small)| format!("{:.1}", large / small)).collect();
        println!("| {name} | {} |", ratios.join(" | "));
    }
}

/// The seconds that each stage takes.
fn measure(shape: Shape, size: usize) -> Vec<f64> {
    let folder = tempfile::tempdir().unwrap();
    let manifest = folder.path().join("manifest.xml");
    let compile = || xmldef_build::load(&manifest).unwrap().descriptor;
    write(folder.path(), shape(size, 'a'));
    let old = compile();
    write(folder.path(), shape(size, 'b'));
    let new = compile();
    let binary = new.to_binary();

    let mut seconds = vec![
        best(&compile),
        best(&|| Descriptor::from_bytes(&binary).unwrap()),
        best(&|| diff(&old, &new)),
    ];
    let generators: [&dyn Generator; 4] = [
        &RustGenerator::with_options("views").unwrap(),
        &ProtoGenerator::default(),
        &LuaStubGenerator::default(),
        &UnityGenerator::default(),
    ];
    for generator in generators {
        seconds.push(best(&|| generator.generate(&new)));
    }
    seconds
}

fn best<T>(work: &dyn Fn() -> T) -> f64 {
    let mut best = f64::INFINITY;
    for _ in 0..3 {
        let start = ThreadTime::now();
        work();
        best = best.min(start.elapsed().as_secs_f64());
    }
    best
}

fn write(folder: &Path, (entries, files): Files) {
    let attributes = r#"name="a" version="1" packageId="a" codeNamespace="A""#;
    let manifest = format!("<protocol-manifest {attributes}>{entries}</protocol-manifest>");
    fs::write(folder.join("manifest.xml"), manifest).unwrap();
    fs::create_dir_all(folder.join("entity_defs")).unwrap();
    for (path, text) in files {
        fs::write(folder.join(path), text).unwrap();
    }
}

/// What `item` gives for each number from 1 to `size`, a line each.
fn each(size: usize, item: impl Fn(usize) -> String) -> String {
    (1..=size).map(|number| item(number) + "\n").collect()
}

/// A module whose struct `S` holds `members`, and is sent by clients.
fn module(members: &str, others: &str) -> Files {
    let route = r#"<message id="1" name="A.a" direction="c2s" request="S"/>"#;
    let text =
        format!(r#"<protocol><struct name="S">{members}</struct>{others}{route}</protocol>"#);
    (r#"<module name="a" path="a.xml"/>"#, vec![("a.xml", text)])
}

fn field(id: usize, ty: &str) -> String {
    format!(r#"<field id="{id}" name="f{id}" type="{ty}"/>"#)
}

fn many_oneofs(size: usize, _: char) -> Files {
    module(&each(size, |id| format!(r#"<oneof name="o{id}">{}</oneof>"#, field(id, "string"))), "")
}

fn one_wide_oneof(size: usize, _: char) -> Files {
    module(&format!(r#"<oneof name="o">{}</oneof>"#, each(size, |id| field(id, "string"))), "")
}

fn defaults_of_a_long_enum(size: usize, _: char) -> Files {
    let fields =
        each(size, |id| format!(r#"<field id="{id}" name="f{id}" type="E" default="I{id}"/>"#));
    let items = each(size, |value| format!(r#"<item name="I{value}" value="{value}"/>"#));
    module(&fields, &format!(r#"<enum name="E">{items}</enum>"#))
}

fn many_reserved_ids(size: usize, version: char) -> Files {
    let member = |number| {
        if version == 'a' {
            field(2 * number, "bool")
        } else {
            format!(r#"<reserved id="{}"/>"#, 2 * number)
        }
    };
    module(&each(size, member), "")
}

fn new_fields_of_a_wide_struct(size: usize, version: char) -> Files {
    let added = if version == 'a' { 0 } else { size };
    let wide = format!(r#"<struct name="W">{}</struct>"#, each(size, |id| field(id, "bool")));
    module(&each(added, |id| field(id, "W")), &wide)
}

/// A BigWorld project of one entity, whose `.def` holds `definition`.
fn entity(definition: &str, aliases: &str) -> Files {
    let files = vec![
        ("entities.xml", "<root><A/></root>".into()),
        ("entity_defs/A.def", format!("<root>{definition}</root>")),
        ("entity_defs/alias.xml", format!("<root>{aliases}</root>")),
    ];
    (r#"<entities path="." dialect="bigworld"/>"#, files)
}

fn property(name: &str, ty: &str, flags: &str) -> String {
    format!("<{name}><Type>{ty}</Type><Flags>{flags}</Flags></{name}>")
}

fn renamed_properties(size: usize, version: char) -> Files {
    let properties = each(size, |number| property(&format!("{version}{number}"), "INT8", "BASE"));
    entity(&format!("<Properties>{properties}</Properties>"), "")
}

fn overridden_properties(size: usize, _: char) -> Files {
    let [shown, hidden] = ["ALL_CLIENTS", "BASE"]
        .map(|flags| each(size, |number| property(&format!("p{number}"), "INT8", flags)));
    entity(&format!("<Properties>{shown}{hidden}</Properties>"), "")
}

fn ignored_tags(size: usize, _: char) -> Files {
    entity(&each(size, |number| format!("<t{number}/>")), "")
}

fn first_value_of_a_wide_dict(size: usize, _: char) -> Files {
    let keys = each(size, |number| format!("<k{number}><Type>ONE</Type></k{number}>"));
    let aliases = format!(
        "<ONE>INT8<Default>1</Default></ONE><D>FIXED_DICT<Properties>{keys}</Properties></D>"
    );
    entity(&format!("<Properties>{}</Properties>", property("p", "D", "ALL_CLIENTS")), &aliases)
}
