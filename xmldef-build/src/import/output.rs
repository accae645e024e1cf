//! Writing an imported schema into a folder that may hold the user's files.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use xmldef_descriptor::limits::MAX_DESCRIPTOR_BYTES;

use super::lower::{Module, Schema};
use super::xml::{Element, Node};
use crate::source::limits::MAX_FILE_BYTES;
use crate::source::{Error, Result, disk, sha256};

const MANIFEST: &str = "manifest";

/// A module past this size is split into a folder of files, which leaves each room to grow.
const PART_BYTES: usize = MAX_FILE_BYTES as usize / 4;

/// Names that Windows keeps for devices, whatever their extension.
const DEVICES: [&str; 4] = ["aux", "con", "nul", "prn"];

/// Returns the manifest's path. If a file of the user's is in the way, nothing is written.
pub(super) fn write(schema: Schema, folder: &Path) -> Result<PathBuf> {
    let files = files(schema);
    let mut errors = Vec::new();
    for (name, _) in &files {
        let path = folder.join(name);
        match disk::read(&path, MAX_DESCRIPTOR_BYTES) {
            Ok(old) if is_unedited(&old) => {}
            Ok(_) => errors.push(format!(
                "`{}` is yours or has been edited, so nothing was written; move it, or choose another folder",
                path.display()
            )),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(Error::io("write", &path, &error)),
        }
    }
    if !errors.is_empty() {
        return Err(Error::new(errors));
    }

    for (name, body) in &files {
        let path = folder.join(name);
        let text = format!("{}\n{body}", first_line(body));
        disk::write(&path, text.as_bytes()).map_err(|error| Error::io("write", &path, &error))?;
    }
    Ok(folder.join(format!("{MANIFEST}.xml")))
}

/// Its checksum tells a later import whether anyone has edited the `body` under it.
fn first_line(body: &str) -> String {
    let checksum = &sha256(body.as_bytes())[..16];
    format!(
        "<!-- Imported by xmldef ({checksum}). Once you edit this file, no import replaces it. -->"
    )
}

fn is_unedited(contents: &[u8]) -> bool {
    // A checkout may have changed the line ends.
    let text = String::from_utf8_lossy(contents).replace("\r\n", "\n");
    text.split_once('\n').is_some_and(|(first, body)| first == first_line(body))
}

/// The path and the text of each file. The manifest is last, so it never lists a file that is missing.
fn files(schema: Schema) -> Vec<(String, String)> {
    let Schema { mut manifest, modules } = schema;
    let mut files = Vec::new();
    let mut entries = Vec::new();
    // In lower case, which is all one to some file systems.
    let mut taken: HashSet<_> = DEVICES.into_iter().chain([MANIFEST]).map(String::from).collect();
    for module in modules {
        let mut path = module.name.clone();
        while !taken.insert(path.to_lowercase()) {
            path.push('_');
        }
        let mut parts = parts(&module);
        if parts.len() == 1 {
            path += ".xml";
            files.push((path.clone(), parts.remove(0)));
        }
        for (number, part) in (1..).zip(parts) {
            files.push((format!("{path}/{number:04}.xml"), part));
        }
        entries.push(Element::new("module").with("name", module.name).with("path", path).into());
    }

    manifest.children.splice(..0, entries);
    let mut text = String::new();
    Node::from(manifest).write(0, &mut text);
    files.push((format!("{MANIFEST}.xml"), text));
    files
}

/// The text of each of a module's files.
fn parts(module: &Module) -> Vec<String> {
    let mut bodies = Vec::new();
    let mut body = String::new();
    for paragraph in module.paragraphs.iter().filter(|paragraph| !paragraph.is_empty()) {
        if body.len() > PART_BYTES {
            bodies.push(std::mem::take(&mut body));
        }
        if !body.is_empty() {
            body.push('\n');
        }
        for node in paragraph {
            node.write(1, &mut body);
        }
    }
    bodies.push(body);

    let mut root = Element::new("protocol").with("name", &module.name);
    root.doc.clone_from(&module.doc);
    let mut parts = Vec::new();
    for body in bodies {
        let mut text = String::new();
        root.open(0, &mut text);
        root.doc = None;
        parts.push(format!("{text}>\n{body}</protocol>\n"));
    }
    parts
}
