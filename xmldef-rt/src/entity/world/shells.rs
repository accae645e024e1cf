//! Spaces that another world has. Each has an empty *shell* here, which an entity enters as it would
//! the space itself. The host then takes it there.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::World;
use super::abroad::{ForeignNews, SpaceEdit};
use super::space_table::{SpaceKind, SpaceRow};
use crate::entity::ids::{EntityId, SpaceId};

/// Which space it is.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "cluster", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SpaceLabel {
    pub id: u32,
    pub name: String,
    pub is_instance: bool,
}

/// What a space has beside its members.
#[derive(Clone, Default)]
#[cfg_attr(feature = "cluster", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SpaceContents {
    data: BTreeMap<String, String>,
    is_all_in_view: bool,
}

impl SpaceContents {
    pub fn is_empty(&self) -> bool {
        self.data.is_empty() && !self.is_all_in_view
    }
}

impl SpaceId {
    /// Among several worlds, a created space takes its number from the entities' ids.
    pub(crate) fn of_serial(serial: EntityId) -> Self {
        Self(Self::FIRST_CREATED.0 + serial.0)
    }

    /// It is `None` if the game has chosen the number.
    pub(crate) fn serial(self) -> Option<EntityId> {
        self.0.checked_sub(Self::FIRST_CREATED.0).map(EntityId)
    }
}

impl World {
    pub(crate) fn new_space_id(&mut self) -> SpaceId {
        SpaceId::of_serial(self.id_blocks_mut().take())
    }

    pub(crate) fn label_of(&self, space: SpaceId) -> SpaceLabel {
        let name = self.space_name(space).unwrap_or_default().to_owned();
        SpaceLabel { id: space.0, name, is_instance: self.is_instance(space) }
    }

    /// Whether this world has the space itself, and not its shell.
    pub(crate) fn has_space_itself(&self, space: SpaceId) -> bool {
        match self.space_table.get(space) {
            Some(row) => !row.is_shell,
            None => space.serial().is_none(),
        }
    }

    pub(crate) fn is_shell(&self, space: SpaceId) -> bool {
        self.space_table.get(space).is_some_and(|row| row.is_shell)
    }

    pub(crate) fn shells(&self) -> Vec<SpaceId> {
        let mut shells = Vec::from_iter(self.space_table.ids());
        shells.retain(|space| self.is_shell(*space));
        shells.sort_unstable();
        shells
    }

    pub(crate) fn member_count(&self, space: SpaceId) -> usize {
        self.spaces.members(space).count()
    }

    pub(crate) fn contents_of(&self, space: SpaceId) -> SpaceContents {
        let row = self.space_row(space);
        let data = row.info.data().map(|(key, text)| (key.to_owned(), text.to_owned()));
        SpaceContents { data: data.collect(), is_all_in_view: row.is_all_in_view }
    }

    /// What has happened to a space of this world's since it had the `earlier` contents.
    pub(crate) fn edits_since(&self, space: SpaceId, earlier: &SpaceContents) -> Vec<SpaceEdit> {
        if !self.has_space_itself(space) {
            return vec![SpaceEdit::Destroy];
        }
        let present = self.contents_of(space);
        let mut edits = Vec::new();
        for key in BTreeSet::from_iter(earlier.data.keys().chain(present.data.keys())) {
            let text = present.data.get(key);
            if text != earlier.data.get(key) {
                edits.push(SpaceEdit::Data { key: key.clone(), text: text.cloned() });
            }
        }
        edits
    }

    /// Leaves only the shell of a space here, or makes one. Its members stay in that.
    pub(crate) fn keep_shell(&mut self, label: &SpaceLabel) {
        let row = SpaceRow { is_shell: true, ..self.new_row(label) };
        self.set_space_row(SpaceId(label.id), Some(row));
    }

    /// Makes a space this world's own.
    pub(crate) fn adopt_space(&mut self, label: &SpaceLabel, contents: &SpaceContents) {
        let space = SpaceId(label.id);
        let mut row = self.new_row(label);
        row.is_all_in_view = contents.is_all_in_view;
        for (key, text) in &contents.data {
            Arc::make_mut(&mut row.info).set(key, Some(text));
        }
        self.set_space_row(space, Some(row));
        for index in Vec::from_iter(self.spaces.members(space)) {
            self.note_visit(index);
        }
    }

    /// Ends a shell as [`destroy_space`](Self::destroy_space) does, and not the space itself.
    pub(crate) fn destroy_shell(&mut self, space: SpaceId) {
        if self.is_shell(space) {
            self.end_space(space);
        }
    }

    pub(crate) fn edit_space(&mut self, space: SpaceId, edit: &SpaceEdit) {
        match edit {
            SpaceEdit::Destroy => self.destroy_space(space),
            SpaceEdit::Data { key, text: None } => self.remove_space_data(space, key),
            SpaceEdit::Data { key, text: Some(text) } => {
                if let Err(error) = self.set_space_data(space, key, text) {
                    tracing::error!(%error, "a change from another node to a space's data is refused");
                }
            }
        }
    }

    /// Whether the space is, or may be, in another world.
    pub(crate) fn is_space_abroad(&self, space: SpaceId) -> bool {
        match self.space_table.get(space) {
            Some(row) => row.is_shell,
            None => space.serial().is_some_and(|serial| self.may_be_abroad(serial)),
        }
    }

    /// Tells the host of an edit to a space that is abroad, and says whether it is.
    pub(super) fn edit_abroad(&self, space: SpaceId, edit: impl FnOnce() -> SpaceEdit) -> bool {
        let is_abroad = self.is_space_abroad(space);
        if is_abroad {
            self.tell_abroad(ForeignNews::SpaceEdited(space, edit()));
        }
        is_abroad
    }

    /// Only instances are not known everywhere, so a created space that is new here is taken for one.
    pub(super) fn make_shell_if_unknown(&mut self, space: SpaceId) {
        if self.abroad.is_some()
            && space.serial().is_some()
            && self.space_table.get(space).is_none()
        {
            self.keep_shell(&SpaceLabel { id: space.0, name: String::new(), is_instance: true });
        }
    }

    fn new_row(&self, label: &SpaceLabel) -> SpaceRow {
        let space = SpaceId(label.id);
        let kind = if space.serial().is_none() {
            SpaceKind::Numbered
        } else if label.is_instance {
            SpaceKind::WaitingInstance(self.clock.now().saturating_add(self.settings.instance_wait))
        } else {
            SpaceKind::Named
        };
        SpaceRow::new(space, &label.name, kind)
    }
}
