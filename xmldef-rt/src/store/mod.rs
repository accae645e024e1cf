//! Persistent properties in SQLite, PostgreSQL or MySQL (the features of those names).
//!
//! ```
//! # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
//! use game::entities::avatar::{Avatar, Property};
//! use xmldef_rt::store::Store;
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), xmldef_rt::store::StoreError> {
//! let store = Store::open("sqlite::memory:", game::DESCRIPTOR).await?;
//! let mut avatar = Avatar::default();
//! avatar.cell.name = "ann".into();
//! let row = store.create(&avatar).await?;
//!
//! avatar.base.gold = 5;
//! row.save(&avatar).await?; // writes one column; with no `await` it is saved all the same
//!
//! let (_row, found) = store.find::<Avatar>(Property::Name("ann".into())).await?.unwrap();
//! assert_eq!(found, avatar);
//! # Ok(())
//! # }
//! ```

mod commit;
mod committing;
mod coordination;
mod driver;
mod error;
mod fence;
#[cfg(feature = "__fuzzing")]
pub(crate) mod fuzzing;
#[cfg(feature = "node")]
pub(crate) mod hosting;
mod migrate;
#[cfg_attr(not(feature = "node"), allow(dead_code))]
mod numbers;
mod query;
mod row;
mod row_id;
mod search;
mod table;
mod table_set;
mod task;
mod transaction;
mod worker;

use std::fmt;
use std::sync::Arc;

use tokio::sync::oneshot;

use self::commit::row_state::{RowState, SharedRow};
use self::commit::write::{Action, Write};
pub use self::committing::{Committing, FailedTransaction};
use self::driver::Connection;
use self::error::Result;
pub use self::error::{StoreError, StoreErrorKind};
use self::migrate::{OtherServers, Terms};
use self::query::Filter;
pub use self::row::{Row, Saving};
pub use self::row_id::RowId;
pub use self::search::{Cursor, Found, Page, Query, QueryProperty, UntypedFound, UntypedQuery};
use self::table::StoredTable;
use self::table_set::TableSet;
pub use self::transaction::Transaction;
use self::worker::Worker;
use self::worker::queue::Sender;
use self::worker::request::{Flush, Loaded, Read, ReadReply, Request, Target, receive};
use crate::base::RowRef;
use crate::descriptor::tables::DatabaseSchema;
use crate::dynamic::DescriptorRegistry;
use crate::entity::values::Values;
use crate::entity::{Entity, EntityType, EntityValues};
use crate::message::Member;

/// A database with a table for each entity. See [the module](self) for an example.
///
/// It is cheap to clone. Each request is queued when its method is called, and not when its future
/// is polled. Requests take effect in that order, so a load sees every earlier write and no later one.
#[derive(Clone)]
pub struct Store {
    tables: Arc<TableSet>,
    queue: Sender,
    #[cfg(feature = "node")]
    max_row_bytes: usize,
    #[cfg(feature = "node")]
    writer: i64,
}

impl Store {
    /// Opens a database, and brings its tables up to the generated `DESCRIPTOR`.
    ///
    /// `url` starts with `sqlite:`, `postgres:`, `mysql:` or `mariadb:`, or is the path of an SQLite file.
    /// It must be called inside a tokio runtime. An entity whose properties are not those of the
    /// descriptor is [refused](StoreErrorKind::Schema) where it is used.
    pub async fn open(url: &str, descriptor: &[u8]) -> Result<Self> {
        Self::open_with_consent(url, descriptor, "").await
    }

    /// Opens a database as [`open`](Self::open) does, and allows the one migration that
    /// [asked for](StoreErrorKind::NeedsConsent) this `consent`.
    pub async fn open_with_consent(url: &str, descriptor: &[u8], consent: &str) -> Result<Self> {
        Self::open_as_task(url, descriptor, consent, OtherServers::AreFenced).await
    }

    async fn open_as_task(
        url: &str,
        descriptor: &[u8],
        consent: &str,
        others: OtherServers,
    ) -> Result<Self> {
        // A migration's future is large, and a debug build would copy it in each caller's frame.
        let (store, worker) =
            Box::pin(Self::open_with_worker(url, descriptor, consent, others)).await?;
        tokio::spawn(worker.run());
        Ok(store)
    }

    /// The store does nothing until its worker runs, on the runtime that has opened it.
    async fn open_with_worker(
        url: &str,
        descriptor: &[u8],
        consent: &str,
        others: OtherServers,
    ) -> Result<(Self, Worker)> {
        let registry = DescriptorRegistry::from_bytes(descriptor).map_err(StoreError::schema)?;
        let entities = registry.descriptor().entities.as_ref();
        if entities.is_none_or(|all| all.is_client_profile()) {
            let reason = "the descriptor has no entities, or is the client profile";
            return Err(StoreError::schema(reason));
        }
        let schema = DatabaseSchema::new(registry.descriptor());
        let mut connection = Connection::open(url).await?;
        let terms = Terms { consent: consent.trim(), others };
        let held = migrate::run(&mut connection, &schema, terms).await?;
        let tables = StoredTable::all(&registry, schema, held, connection.database);
        #[cfg(feature = "node")]
        let max_row_bytes = connection.max_row_bytes;
        let (worker, queue) = Worker::new(connection).await?;
        let store = Self {
            tables: Arc::new(TableSet::new(tables)),
            queue,
            #[cfg(feature = "node")]
            max_row_bytes,
            #[cfg(feature = "node")]
            writer: worker.writer(),
        };
        Ok((store, worker))
    }

    /// Starts a set of writes that land all or none. See [`Transaction`] for an example.
    pub fn transaction(&self) -> Transaction {
        Transaction::new(self.tables.clone(), self.queue.clone())
    }

    /// Adds a row with these values. It is durable when the future ends.
    pub fn create<E: Entity>(
        &self,
        values: &E,
    ) -> impl Future<Output = Result<Row<E>>> + Send + use<E> {
        self.create_row(self.tables.of::<E>(), values)
    }

    /// Adds a row as [`create`](Self::create) does, for an entity that has no generated type.
    pub fn create_untyped(
        &self,
        values: &EntityValues,
    ) -> impl Future<Output = Result<Row<EntityValues>>> + Send + use<> {
        self.create_row(self.tables.of_type(values.entity_type()), &*values.values)
    }

    /// Loads the row `id` into `defaults`, which [`Schema::new_values`](crate::entity::Schema::new_values) made.
    pub fn load_untyped(
        &self,
        id: RowId,
        mut defaults: EntityValues,
    ) -> impl Future<Output = Result<Option<(Row<EntityValues>, EntityValues)>>> + Send + use<>
    {
        let table = self.tables.of_type(defaults.entity_type());
        let queued = table.map(|table| self.read_row(table, Target::Row(id)));
        let queue = self.queue.clone();
        async move {
            let Some((shared, encoded)) = queued?.await? else { return Ok(None) };
            shared.table.decode(&encoded, &mut *defaults.values)?;
            Ok(Some((Row::new(queue, shared), defaults)))
        }
    }

    /// Loads the entity in the row `id`. What is not persistent has its default.
    pub fn load<E: Entity>(
        &self,
        id: RowId,
    ) -> impl Future<Output = Result<Option<(Row<E>, E)>>> + Send + use<E> {
        self.read_entity(Ok(Target::Row(id)))
    }

    /// Loads the entity that a `row[T]` names, unless that is nothing or has been deleted.
    pub fn follow<E: Entity>(
        &self,
        reference: RowRef<E>,
    ) -> impl Future<Output = Result<Option<(Row<E>, E)>>> + Send + use<E> {
        self.load(reference.into())
    }

    /// Loads the first entity that has this value of a persistent property, such as its `Identifier`.
    pub fn find<E: Entity>(
        &self,
        property: E::Property,
    ) -> impl Future<Output = Result<Option<(Row<E>, E)>>> + Send + use<E> {
        self.read_entity(self.matching::<E>(&property))
    }

    /// Lists the rows that have this value of a property, in order. Give it an `Index`, or every row is read.
    pub fn find_all<E: Entity>(
        &self,
        property: E::Property,
    ) -> impl Future<Output = Result<Vec<RowId>>> + Send + use<E> {
        self.read_ids::<E>(self.matching::<E>(&property))
    }

    /// Lists the rows of every `E`, in order.
    pub fn ids<E: Entity>(&self) -> impl Future<Output = Result<Vec<RowId>>> + Send + use<E> {
        self.read_ids::<E>(Ok(Target::All))
    }

    /// Starts a query on the stored entities of the type `E`. See [`Query`] for an example.
    pub fn query<E: Entity>(&self) -> Query<E> {
        Query::new(UntypedQuery::new(self.queue.clone(), self.tables.of::<E>()))
    }

    /// Starts a query on the stored entities of a type that has no generated code.
    pub fn query_untyped(&self, entity_type: &EntityType) -> UntypedQuery {
        UntypedQuery::new(self.queue.clone(), self.tables.of_type(entity_type))
    }

    /// Waits for each earlier write. Call it before the program ends.
    ///
    /// It waits 30 s for a database that is away, and then returns a [pending](StoreError::is_pending)
    /// error. It also fails, once, for the writes that have failed for good and were not awaited.
    pub fn flush(&self) -> impl Future<Output = Result> + Send + use<> {
        let (reply, answer) = oneshot::channel();
        self.queue.send(Request::Flush(Flush::new(reply)));
        let untold = self.queue.untold.clone();
        async move {
            receive(answer).await?;
            untold.tell_all()
        }
    }

    fn create_row<E>(
        &self,
        table: Result<Arc<StoredTable>>,
        values: &dyn Values,
    ) -> impl Future<Output = Result<Row<E>>> + Send + use<E> {
        let queued = table.map(|table| {
            let shared = SharedRow::new(table, RowState::default());
            let write = Write::lone(shared.clone(), Action::Create(shared.snapshot(values)));
            (Row::new(self.queue.clone(), shared), Saving::queue(&self.queue, write))
        });
        async move {
            let (row, saving) = queued?;
            saving.await?;
            Ok(row)
        }
    }

    fn matching<E: Entity>(&self, property: &E::Property) -> Result<Target> {
        let column = self.tables.of::<E>()?.searchable_column(property.name())?;
        Ok(Target::Matching(Filter { column, value: property.encode_to_vec().into() }))
    }

    fn read_entity<E: Entity>(
        &self,
        target: Result<Target>,
    ) -> impl Future<Output = Result<Option<(Row<E>, E)>>> + Send + use<E> {
        let queued = target.and_then(|target| Ok(self.read_row(self.tables.of::<E>()?, target)));
        let queue = self.queue.clone();
        async move {
            let Some((shared, encoded)) = queued?.await? else { return Ok(None) };
            let mut values = E::default();
            shared.table.decode(&encoded, &mut values)?;
            Ok(Some((Row::new(queue, shared), values)))
        }
    }

    fn read_row(
        &self,
        table: Arc<StoredTable>,
        target: Target,
    ) -> impl Future<Output = Result<Option<Loaded>>> + Send + use<> {
        let (reply, answer) = oneshot::channel();
        self.queue.send(Request::Read(Read::new(table, target, ReadReply::FirstRow(reply))));
        receive(answer)
    }

    fn read_ids<E: Entity>(
        &self,
        target: Result<Target>,
    ) -> impl Future<Output = Result<Vec<RowId>>> + Send + use<E> {
        let queued = target.and_then(|target| Ok(self.list_rows(self.tables.of::<E>()?, target)));
        async move { queued?.await }
    }

    fn list_rows(
        &self,
        table: Arc<StoredTable>,
        target: Target,
    ) -> impl Future<Output = Result<Vec<RowId>>> + Send + use<> {
        let (reply, answer) = oneshot::channel();
        self.queue.send(Request::Read(Read::new(table, target, ReadReply::Ids(reply))));
        receive(answer)
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Store of {} tables", self.tables.len())
    }
}
