//! The game's hold on one stored entity.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::{Context, Poll, ready};

use tokio::sync::oneshot;

use super::commit::failure::Untold;
use super::commit::row_state::{SharedRow, Snapshot, Standing};
use super::commit::write::{Action, Outcome, Write};
use super::error::{Result, StoreError};
use super::row_id::RowId;
use super::worker::queue::Sender;
use super::worker::request::Request;
use crate::base::RowRef;
use crate::base::error::Located;
use crate::entity::{Changes, Entity, EntityType, EntityValues};

/// The right to write one row, which lasts until someone else writes it.
///
/// Keep it beside the live entity. Writes that are queued when it is dropped are still made.
/// One that is loaded while another of the same row lives in that store [can never write](Self::can_write).
pub struct Row<E> {
    pub(super) queue: Sender,
    pub(super) shared: Arc<SharedRow>,
    entity: PhantomData<fn(E)>,
}

/// Ends when a queued write is durable, has failed, or is [still pending](StoreError::is_pending) after a while.
///
/// Dropping it cancels nothing. [`Store::flush`](super::Store::flush) then reports a failure.
pub struct Saving(Option<(oneshot::Receiver<Outcome>, Arc<Untold>)>);

impl<E> Row<E> {
    pub(super) fn new(queue: Sender, shared: Arc<SharedRow>) -> Self {
        Self { queue, shared, entity: PhantomData }
    }

    /// The row's number, which never changes. It is 0 until the transaction that creates the row has landed.
    pub fn id(&self) -> RowId {
        self.shared.lock().id
    }

    /// Whether this `Row` has the right to write, as far as the store knows.
    ///
    /// It has not if it was loaded while another lived, while the row does not exist or is
    /// [`Suspended`](super::StoreErrorKind::Suspended), after a [`Conflict`](super::StoreErrorKind::Conflict),
    /// or once its table is [`Fenced`](super::StoreErrorKind::Fenced).
    pub fn can_write(&self) -> bool {
        let state = self.shared.lock();
        state.standing == Standing::Writer
            && !state.suspension.is_active()
            && !self.shared.table.is_fenced.load(Ordering::Relaxed)
    }

    /// Queues the row's deletion, which fails if someone else has written the row since it was loaded.
    pub fn delete(&self) -> Saving {
        Saving::queue(&self.queue, Write::lone(self.shared.clone(), Action::Delete))
    }

    /// Saves a live entity, of which only what [`World::take_changes`](crate::entity::World::take_changes)
    /// shows is encoded. Give a row all of its entity's changes, from the first that you give it.
    ///
    /// ```
    /// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
    /// # use game::entities::{SCHEMA, avatar::Avatar};
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), xmldef_rt::store::StoreError> {
    /// # let store = xmldef_rt::store::Store::open("sqlite::memory:", game::DESCRIPTOR).await?;
    /// let row = store.create(&Avatar::default()).await?;
    /// let mut world = xmldef_rt::entity::World::new(&SCHEMA);
    /// let avatar = world.create(Avatar::default());
    ///
    /// world.base(avatar).unwrap().set_gold(5);
    /// world.take_changes(|changes| _ = row.save_changes(&changes));
    /// assert_eq!(store.load::<Avatar>(row.id()).await?.unwrap().1.base.gold, 5);
    /// # Ok(())
    /// # }
    /// ```
    pub fn save_changes(&self, changes: &Changes<'_>) -> Saving {
        match self.check(changes.entity_type()) {
            Ok(()) => self.save_snapshot(self.shared.snapshot_changes(changes)),
            Err(error) => self.refuse(error),
        }
    }

    /// Fails if this is no row of `entity_type`.
    pub(super) fn check(&self, entity_type: &EntityType) -> Result {
        let table = &self.shared.table;
        if entity_type.name() != table.entity {
            let reason = format!("{self:?} cannot hold the values of {}", entity_type.name());
            return Err(StoreError::schema(reason).within(&table.entity));
        }
        table.type_check.check_type(entity_type)
    }

    /// Through the queue, so that a flush reports it if nobody awaits it.
    fn refuse(&self, error: StoreError) -> Saving {
        Saving::queue(&self.queue, Write::transaction(Vec::new(), Some(error)))
    }

    fn save_snapshot(&self, snapshot: Snapshot) -> Saving {
        if self.is_stored_as(&snapshot) {
            return Saving(None);
        }
        Saving::queue(&self.queue, Write::lone(self.shared.clone(), Action::Save(snapshot)))
    }

    fn is_stored_as(&self, snapshot: &Snapshot) -> bool {
        let state = self.shared.lock();
        // Each queued write holds the row too.
        let is_idle = Arc::strong_count(&self.shared) == 1;
        is_idle
            && state.standing == Standing::Writer
            && !state.has_failed
            && !state.suspension.is_active()
            && state.changed_columns(snapshot).next().is_none()
    }
}

impl<E: Entity> Row<E> {
    /// Queues these values, of which only the columns that have changed are written. It never waits.
    ///
    /// A column whose value cannot be stored keeps its stored one, and the error names it. The rest is saved.
    pub fn save(&self, values: &E) -> Saving {
        self.save_snapshot(self.shared.snapshot(values))
    }
}

/// The `row[T]` that names this row. It is none until the row has been created.
impl<E: Entity> From<&Row<E>> for RowRef<E> {
    fn from(row: &Row<E>) -> Self {
        row.id().into()
    }
}

impl Row<EntityValues> {
    /// Queues these values as [`save`](Row::save) does for a generated type.
    pub fn save_untyped(&self, values: &EntityValues) -> Saving {
        match self.check(values.entity_type()) {
            Ok(()) => self.save_snapshot(self.shared.snapshot(&*values.values)),
            Err(error) => self.refuse(error),
        }
    }
}

impl Saving {
    pub(super) fn queue(queue: &Sender, mut write: Write) -> Self {
        let (waiter, outcome) = oneshot::channel();
        write.waiters.push(waiter);
        queue.send(Request::Write(write));
        Self(Some((outcome, queue.untold.clone())))
    }
}

impl Future for Saving {
    type Output = Result;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result> {
        let Some((outcome, untold)) = &mut self.0 else { return Poll::Ready(Ok(())) };
        Poll::Ready(match ready!(Pin::new(outcome).poll(context)) {
            Ok(Ok(())) => Ok(()),
            Ok(Err(failure)) => Err(untold.tell(&failure)),
            Err(_) => Err(StoreError::stopped()),
        })
    }
}

impl fmt::Debug for Saving {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Saving").finish_non_exhaustive()
    }
}

impl<E> fmt::Debug for Row<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {} of {}", self.id(), self.shared.table.entity)
    }
}
