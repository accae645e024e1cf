//! Several stores on one database, as the nodes of a cluster have them.

/// Runs each test on an SQLite file, in shared memory, and on each server.
macro_rules! on_each_database {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use crate::store::hosting::tests::{Database, run};

            #[test]
            fn sqlite() {
                run(async { super::$test(&Database::file()).await });
            }

            #[test]
            fn memory() {
                run(async { super::$test(&Database::memory().await).await });
            }

            on_servers!($test);
        }
    )*};
}

macro_rules! on_servers {
    ($test:ident) => {
        on_servers!($test, postgres, "postgres", "XMLDEF_POSTGRES");
        on_servers!($test, mariadb, "mysql", "XMLDEF_MARIADB");
        on_servers!($test, mysql, "mysql", "XMLDEF_MYSQL");
    };
    ($test:ident, $name:ident, $feature:literal, $variable:literal) => {
        #[test]
        #[cfg(feature = $feature)]
        #[ignore = "needs a database server: source .ci/databases.sh"]
        fn $name() {
            use crate::store::hosting::tests::{Database, run};
            run(async { super::$test(&Database::on_server($variable).await).await });
        }
    };
}

mod calls;
mod claims;
mod joining;
#[cfg(all(feature = "postgres", feature = "mysql"))]
mod lost_answers;

use std::fs;
use std::time::Duration;

use tempfile::TempDir;

use super::{CallState, Claimed, HeldRow, Ownership, RowAddress, StoredCall, Table, UniqueKey};
use crate::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use crate::entity::{EntityValues, Schema};
use crate::store::driver::Connection;
use crate::store::error::Result;
use crate::store::migrate::OtherServers;
use crate::store::{RowId, Store, StoreErrorKind, Transaction};

/// Far more than any test takes on a busy machine.
const DEADLINE: Duration = Duration::from_secs(300);

const MANIFEST: &str = r#"
<protocol-manifest name="world" version="1.0.0" packageId="world" codeNamespace="Game">
  <module name="world" path="world.xml"/>
</protocol-manifest>"#;

const WORLD: &str = r#"
<protocol name="world">
  <struct name="Item"><field id="1" name="count" type="uint32"/></struct>
  <entity name="Hero">
    <property name="name" type="string" side="base" persistent="true" index="key" ignoreCase="true"/>
    <property name="badge" type="uint32" side="base" persistent="true" index="unique" optional="true"/>
    <property name="gold" type="uint32" side="base" persistent="true"/>
    <property name="bag" type="list[Item]" side="base" persistent="true"/>
  </entity>
</protocol>"#;

fn run(test: impl Future<Output = ()>) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async { tokio::time::timeout(DEADLINE, Box::pin(test)).await.unwrap() });
}

/// An empty database.
struct Database {
    url: String,
    folder: Option<TempDir>,
    /// It keeps one in memory alive.
    _connection: Option<Connection>,
}

impl Database {
    fn file() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let url = format!("sqlite:{}/game.db?mode=rwc", folder.path().display());
        Self { url, folder: Some(folder), _connection: None }
    }

    async fn memory() -> Self {
        let url = Store::shared_memory_url();
        let connection = Connection::open(&url).await.unwrap();
        Self { url, folder: None, _connection: Some(connection) }
    }

    /// The variable holds the URL of some database on a server where we may make more.
    #[cfg(any(feature = "postgres", feature = "mysql"))]
    async fn on_server(variable: &str) -> Self {
        let server = std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set"));
        let name = format!("test_{:x}", getrandom::u64().unwrap());
        let mut connection = Connection::open(&server).await.unwrap();
        connection.run(&format!("CREATE DATABASE {name}")).await.unwrap();
        let url = format!("{}/{name}", server.rsplit_once('/').unwrap().0);
        Self { url, folder: None, _connection: None }
    }

    async fn connect(&self) -> Connection {
        Connection::open(&self.url).await.unwrap()
    }

    /// A server of the first release, with the tables of a cluster.
    async fn server(&self) -> Server {
        Server::prepared(&self.url).await
    }
}

/// The descriptor of [`WORLD`], after each first text is replaced with the second.
fn release(edits: &[(&str, &str)]) -> Vec<u8> {
    let mut world = WORLD.to_owned();
    for (old, new) in edits {
        assert!(world.contains(old), "{old}");
        world = world.replace(old, new);
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("world.xml"), world).unwrap();
    fs::write(folder.path().join("manifest.xml"), MANIFEST).unwrap();
    xmldef_build::load(folder.path().join("manifest.xml")).unwrap().descriptor.to_binary()
}

/// A store, and the means to work on the rows of one entity.
struct Server {
    store: Store,
    schema: Schema,
    codec: XmldefBodyCodec,
    entity: &'static str,
    table: Table,
}

impl Server {
    fn new(store: Store, descriptor: &[u8], entity: &'static str) -> Self {
        let registry = DescriptorRegistry::from_bytes(descriptor).unwrap();
        let schema = Schema::from_descriptor(&registry, "").unwrap();
        let table = store.table(schema.entity_type(entity).unwrap()).unwrap();
        Self { store, schema, codec: XmldefBodyCodec::new(&registry), entity, table }
    }

    async fn join(url: &str, descriptor: &[u8]) -> Result<Self> {
        let store = Store::open_as_task(url, descriptor, "", OtherServers::KeepRunning).await?;
        Ok(Self::new(store, descriptor, "Hero"))
    }

    async fn prepared(url: &str) -> Self {
        let server = Self::join(url, &release(&[])).await.unwrap();
        server.store.prepare_keys().await.unwrap();
        server.store.prepare_calls().await.unwrap();
        server
    }

    fn defaults(&self) -> EntityValues {
        self.schema.new_values(self.entity).unwrap()
    }

    fn position(&self, property: &str) -> usize {
        self.schema.entity_type(self.entity).unwrap().property(property).unwrap()
    }

    fn encode(&self, property: &str, value: impl Into<serde_json::Value>) -> Vec<u8> {
        let member = self.codec.member_type(&format!("{}.{property}", self.entity)).unwrap();
        member.read_json(&value.into()).unwrap().encode_to_vec()
    }

    fn key(&self, property: &str, value: impl Into<serde_json::Value>) -> UniqueKey {
        self.table.key_of(self.position(property), &self.encode(property, value)).unwrap().unwrap()
    }

    async fn create(&self, name: &str) -> (RowId, HeldRow) {
        let id = self.store.reserve_row_ids(&self.table, 1).await.unwrap()[0];
        let mut values = self.defaults();
        values.set(self.position("name"), &self.encode("name", name)).unwrap();
        let held = self.store.new_held(&self.table, id, &*values.values);
        self.commit(|transaction| transaction.create_held(&held)).await.unwrap();
        (id, held)
    }

    fn set(&self, held: &mut HeldRow, property: &str, number: u32) {
        let column = self.table.column(self.position(property)).unwrap();
        held.snapshot[column] = self.encode(property, number).as_slice().into();
    }

    async fn save(&self, held: &mut HeldRow, property: &str, number: u32) -> Result {
        self.set(held, property, number);
        self.commit(|transaction| transaction.save_held(held)).await
    }

    /// The number that the database has.
    async fn stored(&self, id: RowId, property: &str) -> serde_json::Value {
        let (_, values) = self.store.load_untyped(id, self.defaults()).await.unwrap().unwrap();
        let member = self.codec.member_type(&format!("{}.{property}", self.entity)).unwrap();
        member.decode(&values.get(self.position(property)).unwrap()).unwrap().to_json()
    }

    /// Queues a transaction at once.
    fn commit(&self, fill: impl FnOnce(&mut Transaction)) -> impl Future<Output = Result> {
        let mut transaction = self.store.transaction();
        fill(&mut transaction);
        let committing = transaction.commit();
        async move { committing.await.map_err(|failed| failed.resume()) }
    }

    /// The row, or else whose it is.
    async fn claim(
        &self,
        id: RowId,
        permit: Option<Ownership>,
    ) -> std::result::Result<HeldRow, Ownership> {
        match self.store.claim_held(&self.table, id, permit, self.defaults()).await.unwrap() {
            Claimed::Held(held, _) => Ok(held),
            Claimed::Theirs(ownership) => Err(ownership),
            Claimed::Missing => panic!("row {id} is missing"),
        }
    }

    async fn calls_to(&self, rows: &[i64], limit: usize) -> Vec<(i64, StoredCall)> {
        let rows = Vec::from_iter(rows.iter().map(|row| (self.table.clone(), RowId(*row))));
        self.store.calls_to(&rows, limit).await.unwrap()
    }
}

fn hero(row: i64) -> RowAddress {
    RowAddress { entity: "Hero".into(), row: RowId(row) }
}

fn call_to(row: i64, arguments: &[u8]) -> StoredCall {
    StoredCall {
        receiver: hero(row),
        sender: None,
        method: "pay".into(),
        arguments: arguments.into(),
        state: CallState::Call,
    }
}

#[track_caller]
fn assert_fails(outcome: Result, kind: StoreErrorKind) {
    let error = outcome.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
}
