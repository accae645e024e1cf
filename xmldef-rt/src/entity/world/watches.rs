//! News of changes, for scripts that keep copies of the properties that they have read.

use std::sync::{Arc, Weak};

use rustc_hash::FxHashSet;

use super::World;
use super::table::EntityIndex;
use crate::entity::ids::EntityId;

/// Stands for one keeper of copies. Its watch ends when it is dropped.
#[derive(Default)]
pub(crate) struct Watcher(Arc<()>);

/// What has happened to a watched entity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum News {
    /// The property at this position was written, or a write of it was undone.
    Written(usize),
    /// It has ended, which may yet be undone.
    Ended,
    /// It has ended for good, and is no longer watched.
    Gone,
}

pub(super) struct Watch {
    watcher: Weak<()>,
    entities: FxHashSet<EntityId>,
    /// A set, so that it stays small however long nobody takes it.
    news: FxHashSet<(EntityId, News)>,
    /// A watcher needs no news of its own writes.
    is_writing: bool,
}

impl World {
    /// Has `watcher` told of each change of the entity from now on.
    pub(crate) fn watch(&mut self, watcher: &Watcher, id: EntityId) {
        if self.watch_of(watcher).is_none() {
            self.watches.retain(|watch| watch.watcher.strong_count() > 0);
            self.watches.push(Watch {
                watcher: Arc::downgrade(&watcher.0),
                entities: FxHashSet::default(),
                news: FxHashSet::default(),
                is_writing: false,
            });
        }
        if let Some(watch) = self.watch_of(watcher) {
            watch.entities.insert(id);
        }
    }

    /// What has happened since `watcher` last asked, in no order.
    #[inline]
    pub(crate) fn take_news(&mut self, watcher: &Watcher) -> Vec<(EntityId, News)> {
        match self.watch_of(watcher) {
            Some(watch) if !watch.news.is_empty() => {
                Vec::from_iter(std::mem::take(&mut watch.news))
            }
            _ => Vec::new(),
        }
    }

    /// Runs `write`, of which `watcher` gets no news.
    #[inline]
    pub(crate) fn unseen_by<T>(
        &mut self,
        watcher: &Watcher,
        write: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.set_writing(watcher, true);
        let outcome = write(self);
        self.set_writing(watcher, false);
        outcome
    }

    #[inline]
    pub(super) fn tell_watchers(&mut self, index: EntityIndex, news: News) {
        for watch in &mut self.watches {
            if watch.is_writing {
                continue;
            }
            let id = self.table.get(index).id;
            let is_watched = match news {
                News::Gone => watch.entities.remove(&id),
                News::Written(_) | News::Ended => watch.entities.contains(&id),
            };
            if is_watched {
                watch.news.insert((id, news));
            }
        }
    }

    #[inline]
    fn set_writing(&mut self, watcher: &Watcher, is_writing: bool) {
        if let Some(watch) = self.watch_of(watcher) {
            watch.is_writing = is_writing;
        }
    }

    #[inline]
    fn watch_of(&mut self, watcher: &Watcher) -> Option<&mut Watch> {
        self.watches.iter_mut().find(|watch| watch.watcher.as_ptr() == Arc::as_ptr(&watcher.0))
    }
}
