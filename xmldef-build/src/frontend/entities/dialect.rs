//! Telling from the files which engine they are for.

use xmldef_descriptor::Dialect;

use super::DEFINITIONS;
use super::files::Files;
use super::markup::Node;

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

/// The first kind of evidence that speaks for one engine alone decides.
pub(crate) fn detect(files: &mut Files<'_>) -> Option<Dialect> {
    let Some(list) = files.glance(&files.list_name()) else {
        // Either engine's reader says what is wrong with it.
        return Some(Dialect::KbEngine);
    };
    let entries = list.peek();
    let has_groups = entries.iter().any(|entry| GROUPS.contains(&&*entry.name.text));
    let mut attributes = entries.iter().flat_map(|entry| &entry.attributes);
    let has_sides = attributes.any(|(name, _)| name.text.starts_with("has"));
    let mut has = |path: &str| files.find(path).is_some();
    let [has_types, has_aliases] =
        ["types", "alias"].map(|name| has(&format!("{DEFINITIONS}/{name}.xml")));
    let found = verdict(has_sides, has_groups)
        .or(verdict(has_types || has("base/kbemain.py"), has("services.xml")));
    found.or_else(|| by_words(entries, has_aliases, files)).or_else(|| {
        let list = files.open_list()?;
        files.report.error(list.span(), "these files could be KBEngine's or BigWorld's").help(
            "say which in a manifest, as in <entities path=\"scripts\" dialect=\"kbengine\"/>; or give an entity \
             hasClient=\"true\" (KBEngine), or list them in <ClientServerEntities> (BigWorld)",
        );
        None
    })
}

fn verdict(is_kbengine: bool, is_bigworld: bool) -> Option<Dialect> {
    (is_kbengine != is_bigworld).then_some(if is_kbengine {
        Dialect::KbEngine
    } else {
        Dialect::BigWorld
    })
}

fn by_words(entries: &[Node], has_aliases: bool, files: &mut Files<'_>) -> Option<Dialect> {
    let names =
        entries.iter().map(|entry| format!("{}.def", entry.name.text)).chain(["alias.xml".into()]);
    let roots: Vec<_> =
        names.filter_map(|name| files.glance(&format!("{DEFINITIONS}/{name}"))).collect();
    let uses = |words: &[&str]| roots.iter().any(|root| uses(root, words));
    let is_kbengine = uses(KBENGINE_WORDS);
    let is_bigworld = uses(BIGWORLD_WORDS);
    // KBEngine 1 had these too, so they count only if nothing else does.
    let is_old = !is_kbengine && (has_aliases || uses(&["Implements", "MAILBOX"]));
    verdict(is_kbengine, is_bigworld || is_old)
}

fn uses(node: &Node, words: &[&str]) -> bool {
    node.text().into_iter().chain([&node.name]).any(|word| words.contains(&&*word.text))
        || node.peek().iter().any(|child| uses(child, words))
}
