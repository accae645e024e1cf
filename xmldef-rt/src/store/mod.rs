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
mod driver;
mod error;
mod migrate;
mod query;
mod row;
mod row_id;
mod table;
pub(crate) mod untyped;
mod worker;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};

use driver::Connection;
use error::Result;
pub use error::{StoreError, StoreErrorKind};
use row::State;
pub use row::{Row, Saving};
pub use row_id::RowId;
use table::{Encoded, StoredTable};
use worker::{Job, Request};

use crate::Member;
use crate::descriptor::storage::Wanted;
use crate::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use crate::entity::Entity;

/// A database with a table for each entity. See [the module](self) for an example.
///
/// It is cheap to clone. One task and one connection do all its work, in the
/// order in which that was asked for, so a load sees every earlier save.
#[derive(Clone)]
pub struct Store {
    tables: Arc<BTreeMap<String, Arc<StoredTable>>>,
    untold: Arc<row::Untold>,
    jobs: mpsc::UnboundedSender<Job>,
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

    /// The same, and allows the one migration that [asked for](StoreErrorKind::NeedsConsent) this `consent`.
    pub async fn open_with_consent(url: &str, descriptor: &[u8], consent: &str) -> Result<Self> {
        let registry = DescriptorRegistry::from_bytes(descriptor).map_err(StoreError::schema)?;
        let entities = registry.descriptor().entities.as_ref();
        let entities = entities.filter(|all| !all.is_client_profile()).ok_or_else(|| {
            StoreError::schema("the descriptor has no entities, or is the client profile")
        })?;
        let (wanted, codec) = (Wanted::all(registry.descriptor()), XmldefBodyCodec::new(&registry));
        let mut connection = Connection::open(url).await?;
        let catalog = migrate::run(&mut connection, &wanted, consent.trim()).await?;
        let tables = wanted.into_iter().zip(catalog.tables).map(|(wanted, table)| {
            (wanted.name.clone(), Arc::new(StoredTable::new(wanted, table, entities, &codec)))
        });
        Ok(Self {
            tables: Arc::new(tables.collect()),
            untold: Arc::default(),
            jobs: worker::spawn(connection),
        })
    }

    /// Adds a row with these values. It is durable when the future ends.
    pub fn create<E: Entity>(
        &self,
        values: &E,
    ) -> impl Future<Output = Result<Row<E>>> + Send + use<E> {
        let prepared = self.table_of::<E>().map(|table| (table.encode(values), table));
        let store = self.clone();
        async move {
            let (encoded, table) = prepared?;
            store.insert(table, encoded).await
        }
    }

    /// The entity in the row `id`. What is not persistent has its default.
    pub async fn load<E: Entity>(&self, id: RowId) -> Result<Option<(Row<E>, E)>> {
        let table = self.table_of::<E>()?;
        let Some((row, encoded)) = self.fetch(table.clone(), id).await? else { return Ok(None) };
        let mut values = E::default();
        table.decode(&encoded, &mut values)?;
        Ok(Some((row, values)))
    }

    /// The first entity that has this value of a persistent property, such as its `Identifier`.
    pub async fn find<E: Entity>(&self, property: E::Property) -> Result<Option<(Row<E>, E)>> {
        match self.search::<E>(Some(property), Some(1)).await?.first() {
            Some(id) => self.load(*id).await,
            None => Ok(None),
        }
    }

    /// The rows of all that have it, in order. Give the property an `Index`, or every row is read.
    pub async fn find_all<E: Entity>(&self, property: E::Property) -> Result<Vec<RowId>> {
        self.search::<E>(Some(property), None).await
    }

    /// The rows of every `E`, in order.
    pub async fn ids<E: Entity>(&self) -> Result<Vec<RowId>> {
        self.search::<E>(None, None).await
    }

    /// Waits for each earlier save. Call it before the program ends.
    ///
    /// It fails if the database is [unavailable](StoreErrorKind::Unavailable). It also
    /// fails, once, for the rows whose last save has failed and was not awaited.
    pub async fn flush(&self) -> Result {
        self.ask(Request::Flush).await?;
        let mut failures = std::mem::take(
            &mut *self.untold.lock().unwrap_or_else(std::sync::PoisonError::into_inner),
        )
        .into_iter();
        let Some(((_, id), first)) = failures.next() else { return Ok(()) };
        Err(match failures.count() {
            0 => first.adding(format_args!("row {id} is not saved")),
            more => first.adding(format_args!("row {id} and {more} more are not saved")),
        })
    }

    async fn insert<E>(&self, table: Arc<StoredTable>, encoded: Encoded) -> Result<Row<E>> {
        let row = Row::new(self, table, State { encoded, ..State::default() });
        self.ask(|reply| Request::Create(row.shared(), reply)).await.map(|()| row)
    }

    async fn fetch<E>(
        &self,
        table: Arc<StoredTable>,
        id: RowId,
    ) -> Result<Option<(Row<E>, Encoded)>> {
        let found = self.ask(|reply| Request::Load(table.clone(), id, reply)).await?;
        let Some((version, cells)) = found else { return Ok(None) };
        let (encoded, retired_keys) = table.read(id, cells)?;
        let state =
            State { id, version, encoded: encoded.clone(), retired_keys, ..State::default() };
        Ok(Some((Row::new(self, table, state), encoded)))
    }

    async fn search<E: Entity>(
        &self,
        property: Option<E::Property>,
        limit: Option<u64>,
    ) -> Result<Vec<RowId>> {
        let table = self.table_of::<E>()?;
        let filter =
            property.map(|it| table.column_of(it.name()).map(|at| (at, it.encode_to_vec())));
        let filter = filter.transpose()?;
        self.ask(|reply| Request::Search(table, filter, limit, reply)).await
    }

    fn table_of<E: Entity>(&self) -> Result<Arc<StoredTable>> {
        let table = self.table(E::NAME)?;
        table.type_check.check::<E>().map(|()| table)
    }

    fn table(&self, entity: &str) -> Result<Arc<StoredTable>> {
        let missing =
            || StoreError::schema(format_args!("the store's descriptor has no entity `{entity}`"));
        self.tables.get(entity).cloned().ok_or_else(missing)
    }

    async fn ask<T>(
        &self,
        request: impl FnOnce(oneshot::Sender<Result<T>>) -> Request,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let _ = self.jobs.send(Job::Request(request(reply)));
        answer.await.unwrap_or_else(|_| Err(StoreError::stopped()))
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Store of {} tables", self.tables.len())
    }
}
