//! Telling from the files which engine they are for.

use xmldef_descriptor::Dialect;

use super::DEFINITIONS;
use super::files::Files;
use super::markup::Node;
use crate::source::xml;

const GROUPS: &[&str] = &["ClientServerEntities", "ServerOnlyEntities"];

/// The tags and type names that only one engine knows.
const KBENGINE_WORDS: &[&str] = &[
    "Interfaces",
    "DetailLevels",
    "Utype",
    "ENTITYCALL",
    "UNICODE",
    "DOUBLE",
    "PY_DICT",
    "PY_LIST",
    "PY_TUPLE",
];
const BIGWORLD_WORDS: &[&str] = &[
    "Args",
    "ReturnValues",
    "LoDLevels",
    "Distribution",
    "TempProperties",
    "AllowNone",
    "UNICODE_STRING",
    "FLOAT32",
    "FLOAT64",
    "TUPLE",
    "UDO_REF",
    "USER_TYPE",
    "EDITOR_ONLY",
];

pub(crate) fn name(dialect: Dialect) -> &'static str {
    if dialect == Dialect::BigWorld { "BigWorld" } else { "KBEngine" }
}

/// A way to read a project.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Engine {
    KbEngine2,
    /// Also 0.x. Both have BigWorld's `alias.xml`, `MAILBOX` and `<Implements>`.
    KbEngine1,
    BigWorld,
}

impl Engine {
    pub fn dialect(self) -> Dialect {
        if self == Self::BigWorld { Dialect::BigWorld } else { Dialect::KbEngine }
    }
}

enum Verdict {
    KbEngine,
    BigWorld,
    /// The files have only what BigWorld and KBEngine 1 share.
    BigWorldOrKbEngine1,
}

/// The engines to try in turn. If all refuse the project, the errors of the last one count.
///
/// There is none if the files could be either engine's, which is reported.
pub(crate) fn candidates(files: &mut Files<'_>, stated: Option<Dialect>) -> &'static [Engine] {
    let verdict = match stated {
        Some(Dialect::BigWorld) => Some(Verdict::BigWorld),
        Some(_) => Some(Verdict::KbEngine),
        None => detect(files),
    };
    let has_old_types = has_definition(files, "alias.xml") && !has_definition(files, "types.xml");
    match verdict {
        None => &[],
        Some(Verdict::KbEngine) if has_old_types => &[Engine::KbEngine2, Engine::KbEngine1],
        Some(Verdict::KbEngine) => &[Engine::KbEngine2],
        Some(Verdict::BigWorldOrKbEngine1) if has_old_types => {
            &[Engine::BigWorld, Engine::KbEngine1, Engine::BigWorld]
        }
        Some(Verdict::BigWorld | Verdict::BigWorldOrKbEngine1) => &[Engine::BigWorld],
    }
}

fn has_definition(files: &mut Files<'_>, name: &str) -> bool {
    files.folder.find(&format!("{DEFINITIONS}/{name}")).is_some()
}

/// The first kind of evidence that speaks for one engine alone decides.
fn detect(files: &mut Files<'_>) -> Option<Verdict> {
    let Some(list) = files.glance(&files.folder.list_name()) else {
        // Either engine's reader says what is wrong with it.
        return Some(Verdict::KbEngine);
    };
    let found = by_list(&list).or_else(|| by_files(files)).or_else(|| by_words(&list, files));
    if found.is_none() {
        let list = files.open_list()?;
        files.report.error(list.span(), "these files could be KBEngine's or BigWorld's").help(
            "say which in a manifest, as in <entities path=\"scripts\" dialect=\"kbengine\"/>; or give an entity \
             hasClient=\"true\" (KBEngine), or list them in <ClientServerEntities> (BigWorld)",
        );
    }
    found
}

fn verdict(is_kbengine: bool, is_bigworld: bool) -> Option<Verdict> {
    match (is_kbengine, is_bigworld) {
        (true, false) => Some(Verdict::KbEngine),
        (false, true) => Some(Verdict::BigWorld),
        _ => None,
    }
}

fn by_list(list: &Node) -> Option<Verdict> {
    let entries = list.peek();
    let has_groups = entries.iter().any(|entry| GROUPS.contains(&&*entry.name.text));
    let has_sides = entries
        .iter()
        .any(|entry| entry.attributes.iter().any(|(name, _)| name.text.starts_with("has")));
    verdict(has_sides, has_groups)
}

fn by_files(files: &mut Files<'_>) -> Option<Verdict> {
    let is_kbengine =
        has_definition(files, "types.xml") || files.folder.find("base/kbemain.py").is_some();
    verdict(is_kbengine, files.folder.find("services.xml").is_some())
}

fn by_words(list: &Node, files: &mut Files<'_>) -> Option<Verdict> {
    let names = list.peek().iter().map(|entry| format!("{}.def", entry.name.text));
    let mut roots = Vec::new();
    for name in names.chain(["alias.xml".into()]) {
        let path = format!("{DEFINITIONS}/{name}");
        match files.glance(&path) {
            Some(root) => roots.push(root),
            None if files.folder.read(&path).is_ok_and(|bytes| xml::decode(&bytes).is_packed) => {
                return Some(Verdict::BigWorld);
            }
            None => {}
        }
    }
    let uses = |words: &[&str]| roots.iter().any(|root| uses(root, words));
    let is_kbengine = uses(KBENGINE_WORDS);
    let is_bigworld = uses(BIGWORLD_WORDS);
    if is_kbengine || is_bigworld {
        return verdict(is_kbengine, is_bigworld);
    }
    let is_old = has_definition(files, "alias.xml") || uses(&["Implements", "MAILBOX"]);
    is_old.then_some(Verdict::BigWorldOrKbEngine1)
}

fn uses(node: &Node, words: &[&str]) -> bool {
    node.text().is_some_and(|word| words.contains(&&*word.text))
        || words.contains(&&*node.name.text)
        || node.peek().iter().any(|child| uses(child, words))
}
