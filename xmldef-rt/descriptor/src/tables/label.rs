//! How the definitions name an entity, a property or a key, and how they have named it before.

use crate::resolved::Field;

/// The name of an entity, a property or a key, by which releases are matched.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
pub struct Label {
    /// As the XML spells it. A component's property starts with its slot and a dot.
    pub spelling: String,
    /// The id of a struct's field, which alone says what continues it.
    #[cfg_attr(feature = "sql", serde(default, skip_serializing_if = "Option::is_none"))]
    pub id: Option<u32>,
    /// Each `<RenamedFrom>`, spelled in that way too.
    #[cfg_attr(feature = "sql", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub renamed_from: Vec<String>,
    /// Each `<RenamedFrom>` that an earlier schema had, and the present one has not.
    #[cfg_attr(feature = "sql", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub dropped_tags: Vec<String>,
    /// Whether the definitions no longer store it.
    #[cfg_attr(feature = "sql", serde(default, skip_serializing_if = "std::ops::Not::not"))]
    pub is_retired: bool,
    /// The number of each migration that changed its name, with that name, or with none if it
    /// went out of use. It is empty if the database has always had it as it is now.
    #[cfg_attr(feature = "sql", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub timeline: Vec<(u32, Option<String>)>,
}

impl Label {
    /// Makes a label from the name in code, and the XML's if that differs.
    pub fn new(name: &str, spelling: Option<&String>, renamed_from: &[String]) -> Self {
        let spelling = spelling.map_or(name, |spelling| spelling).into();
        Self { spelling, renamed_from: renamed_from.into(), ..Self::default() }
    }

    /// The label of a property or a key.
    pub fn of(field: &Field<'_>) -> Self {
        match field.entity {
            Some(more) => Self::new(field.name, more.spelling.as_ref(), &more.renamed_from),
            None => Self::new(field.name, None, &[]),
        }
    }

    /// Its spelling, and then each that it was renamed from.
    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.spelling).chain(&self.renamed_from)
    }

    /// The label of a component's property inside `slot`. Either may have been renamed.
    pub(super) fn within(&self, slot: &Self) -> Self {
        let mut names = Vec::new();
        for slot_name in slot.names() {
            for name in self.names() {
                names.push(format!("{slot_name}.{name}"));
            }
        }
        Self::new(&names[0], None, &names[1..])
    }

    /// Whether it has, or once had, a `<RenamedFrom>` with this name.
    pub(super) fn has_had_tag(&self, name: &str) -> bool {
        self.renamed_from.iter().chain(&self.dropped_tags).any(|tag| tag == name)
    }

    /// The name under which it is stored now.
    pub(super) fn stored_name(&self) -> Option<&str> {
        if self.is_retired { None } else { Some(&self.spelling) }
    }

    /// The name under which it was stored after the migration with this number.
    pub(super) fn stored_name_after(&self, migration: u32) -> Option<&str> {
        if self.timeline.is_empty() {
            return self.stored_name();
        }
        let (_, name) = self.timeline.iter().rfind(|(number, _)| *number <= migration)?;
        name.as_deref()
    }

    /// The label for the catalog of something that `migration` adds.
    pub(super) fn added(&self, migration: u32) -> Self {
        let mut label = self.clone();
        if migration > 0 {
            label.timeline.push((migration, self.stored_name().map(String::from)));
        }
        label
    }

    /// The label for the catalog once `migration` has given it the definitions' `new` one.
    pub(super) fn changed_to(&self, new: &Self, migration: u32) -> Self {
        let mut label = Self { timeline: self.timeline.clone(), ..new.clone() };
        label.dropped_tags.clear();
        for tag in self.renamed_from.iter().chain(&self.dropped_tags) {
            if !new.renamed_from.contains(tag) {
                label.dropped_tags.push(tag.clone());
            }
        }
        if self.stored_name() != new.stored_name() {
            if label.timeline.is_empty() {
                label.timeline.push((0, self.stored_name().map(String::from)));
            }
            label.timeline.push((migration, new.stored_name().map(String::from)));
        }
        label
    }

    /// The label for the catalog once `migration` has taken it out of use.
    pub(super) fn retired(&self, migration: u32) -> Self {
        self.changed_to(&Self { is_retired: true, ..self.clone() }, migration)
    }
}
