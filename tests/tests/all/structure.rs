//! In each crate, a folder imports only from those that are listed before it.

use std::fs;
use std::iter::Peekable;
use std::path::{Path, PathBuf};

use crate::support::repository;

/// A crate's source folder, a module in it, and all the modules of that module in their order.
const ORDERS: &[(&str, &[&str], &[&str])] = &[
    (
        "xmldef-rt/descriptor/src",
        &[],
        &[
            "plain",
            "float_name",
            "limits",
            "order",
            "by_name",
            "suggest",
            "graph",
            "model",
            "index",
            "verify",
            "hash",
            "packed",
            "file",
            "resolved",
            "tables",
        ],
    ),
    (
        "xmldef-rt/src",
        &[],
        &[
            "descriptor",
            "base",
            "wire",
            "codec",
            "message",
            "view",
            "serde",
            "engine",
            "dynamic",
            "connection",
            "tokio",
            "entity",
            "gateway",
            "store",
            "lua",
            "node",
            "cluster",
            "expansions",
            "private",
        ],
    ),
    (
        "xmldef-rt/src",
        &["entity"],
        &[
            "side",
            "error",
            "pose",
            "values",
            "definition",
            "ids",
            "space",
            "schema",
            "record",
            "replicas",
            "world",
            "references",
        ],
    ),
    (
        "xmldef-rt/src",
        &["store"],
        &[
            "error",
            "row_id",
            "driver",
            "table",
            "fence",
            "task",
            "numbers",
            "coordination",
            "query",
            "table_set",
            "migrate",
            "commit",
            "worker",
            "row",
            "committing",
            "transaction",
            "search",
            "hosting",
            "fuzzing",
        ],
    ),
    ("xmldef-rt/src", &["cluster", "bus"], &["contract", "memory", "nats", "broker", "tests"]),
    (
        "xmldef-rt/src",
        &["cluster"],
        &[
            "error",
            "bus",
            "link",
            "pipe",
            "records",
            "settings",
            "compatibility",
            "data_writes",
            "survey",
            "releases",
            "report",
            "message",
            "splicer",
            "names",
            "network",
            "member",
            "other_nodes",
            "vetting",
            "join",
            "fuzzing",
            "testing",
            "tests",
        ],
    ),
    ("xmldef-rt/src", &["lua"], &["bridge", "vm", "routes", "entities"]),
    (
        "xmldef-build/src",
        &[],
        &["source", "package", "frontend", "diff", "import", "generate", "driver", "bin"],
    ),
    (
        "xmldef-build/src",
        &["frontend"],
        &["outline", "durable", "entities", "kbengine", "bigworld", "engines", "protocol", "load"],
    ),
    (
        "xmldef-build/src",
        &["import"],
        &["xml", "names", "read", "remarks", "exported", "selection", "layout", "lower", "output"],
    ),
    (
        "xmldef-build/src",
        &["generate"],
        &["common", "package", "proto", "rust", "lua", "csharp", "typescript", "sql"],
    ),
];

/// The Rust files of the module at `path`, each with the names of the modules that lead to it.
fn files(path: &Path, module: &[String]) -> Vec<(PathBuf, Vec<String>)> {
    if !path.is_dir() {
        return vec![(path.into(), module.into())];
    }
    let mut found = Vec::new();
    for entry in fs::read_dir(path).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        if ["lib", "mod"].contains(&&*name) {
            found.push((path, module.into()));
        } else if path.is_dir() || path.extension().is_some_and(|extension| extension == "rs") {
            found.extend(files(&path, &[module, &[name]].concat()));
        }
    }
    found
}

/// The paths in `source` that start with `crate` or `super`, from the root of the crate.
///
/// A public re-export and a comment import nothing. `module` is where the source stands.
fn imports(source: &str, module: &[String]) -> Vec<Vec<String>> {
    let lines = source.lines().map(|line| line.split("//").next().unwrap());
    let mut code = lines.collect::<Vec<_>>().join("\n").replace("::", " ");
    for mark in ["{", "}", ",", ";", "(", ")", "<", ">", "[", "]", "&"] {
        code = code.replace(mark, &format!(" {mark} "));
    }
    let mut words = code.split_whitespace().peekable();
    let mut found = Vec::new();
    let mut module = module.to_vec();
    while let Some(word) = words.next() {
        match word {
            "pub" if words.peek() == Some(&"use") => _ = words.find(|word| *word == ";"),
            // By custom, a file's tests come last.
            "mod" if words.peek() == Some(&"tests") => module.push("tests".into()),
            "crate" => read_paths(Vec::new(), &mut words, &mut found),
            "super" if !module.is_empty() => {
                read_paths(module[..module.len() - 1].into(), &mut words, &mut found)
            }
            _ => {}
        }
    }
    found
}

/// Reads the rest of a path that starts with `path`, and of each path in its braces.
fn read_paths<'a>(
    mut path: Vec<String>,
    words: &mut Peekable<impl Iterator<Item = &'a str>>,
    found: &mut Vec<Vec<String>>,
) {
    while let Some(word) = words.next_if(|word| {
        word.starts_with(|first: char| first.is_alphabetic() || "_*".contains(first))
    }) {
        if word == "super" {
            path.pop();
        } else {
            path.push(word.into());
        }
    }
    let is_group = path.last().is_none_or(|last| last.starts_with(char::is_lowercase));
    if !is_group || words.next_if_eq(&"{").is_none() {
        found.push(path);
        return;
    }
    loop {
        read_paths(path.clone(), words, found);
        if words.next_if_eq(&",").is_none() || words.peek() == Some(&"}") {
            words.next_if_eq(&"}");
            return;
        }
    }
}

#[test]
fn each_folder_imports_only_from_those_before_it() {
    let mut faults = Vec::new();
    for (root, parent, order) in ORDERS {
        let parent: Vec<_> = parent.iter().map(ToString::to_string).collect();
        let rank = |path: &[String]| order.iter().position(|name| path[parent.len()] == *name);
        for (file, module) in files(&repository().join(root).join(parent.join("/")), &parent) {
            // The parent's own file gathers its modules, and a program is a crate of its own.
            if module == parent || module[0] == "bin" {
                continue;
            }
            let shown = file.strip_prefix(repository()).unwrap().display();
            let Some(own_rank) = rank(&module) else {
                faults.push(format!("{shown} is in no folder of the list"));
                continue;
            };
            for path in imports(&fs::read_to_string(&file).unwrap(), &module) {
                let is_inside = path.starts_with(&parent) && path.len() > parent.len();
                // At the root, a name that is no folder would hide where it comes from.
                if is_inside && rank(&path).map_or(parent.is_empty(), |rank| rank > own_rank) {
                    faults.push(format!("{shown} imports crate::{}", path.join("::")));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_form_of_import_is_seen() {
    let source = "use crate::{a::{B, c}, d,};\nuse super::super::e::F; // crate::no\npub use crate::no::G;\n\
                  fn h(_: &super::I) { crate::j::k(); }";
    let found = imports(source, &["x".into(), "y".into()]);
    let found: Vec<_> = found.iter().map(|path| path.join("::")).collect();
    assert_eq!(found, ["a::B", "a::c", "d", "e::F", "x::I", "j::k"]);
}
