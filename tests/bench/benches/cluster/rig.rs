//! A broker, a database, and nodes that each have a thread.

use std::sync::Arc;
use std::time::Duration;

use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};
use tokio::time::{sleep, timeout};
use xmldef_rt::cluster::{Broker, Cluster};
use xmldef_rt::entity::Ref;
use xmldef_rt::node::Node;

use crate::game::{self, Probe, SPACES};
use crate::nats::NatsServers;
use crate::schema::entities::beacon::Beacon;
use crate::{Outcome, Sizes};

/// For what should take a moment.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// A thread for tasks. Dropping it ends them with no warning, as a crash would.
pub struct Thread(Option<Runtime>);

impl Thread {
    pub fn start() -> Outcome<Self> {
        Ok(Self(Some(Builder::new_multi_thread().worker_threads(1).enable_all().build()?)))
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl Future<Output = Outcome<T>> + Send + 'static,
    ) -> Outcome<T> {
        self.0.as_ref().expect("it is taken only in `drop`").spawn(work).await?
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

pub struct Host {
    pub node: Node,
    pub thread: Thread,
}

impl Host {
    /// Waits until the node has a space, and returns that space's beacon.
    pub async fn beacon(&self) -> Outcome<Ref<Beacon>> {
        let search = async {
            loop {
                let beacons = self.node.read(|world| Vec::from_iter(world.all())).await?;
                if let [beacon] = beacons[..] {
                    return Ok(beacon);
                }
                sleep(Duration::from_millis(10)).await;
            }
        };
        timeout(PATIENCE, search).await.map_err(|_| "a node has not got exactly one space")?
    }
}

pub struct Rig {
    pub nats: NatsServers,
    pub probe: Arc<Probe>,
    lease: Duration,
    folder: TempDir,
}

impl Rig {
    pub fn start(sizes: Sizes) -> Outcome<Self> {
        Ok(Self {
            nats: NatsServers::start(1),
            probe: Arc::default(),
            lease: sizes.lease,
            folder: tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?,
        })
    }

    pub async fn lone_node(&self) -> Outcome<Host> {
        let builder = game::builder(&self.probe, &SPACES[..1]);
        let database = self.database();
        let thread = Thread::start()?;
        let node = thread.run(async move { Ok(builder.start(&database).await?) }).await?;
        Ok(Host { node, thread })
    }

    /// The node of each space. The first knows only its own, so that it does not open both.
    pub async fn two_nodes(&self) -> Outcome<[Host; 2]> {
        let east = self.join(self.cluster(), &SPACES[..1]).await?;
        east.beacon().await?;
        let west = self.join(self.cluster(), &SPACES).await?;
        west.beacon().await?;
        Ok([east, west])
    }

    pub async fn gateway(&self) -> Outcome<Host> {
        self.join(self.cluster().without_world(), &SPACES).await
    }

    async fn join(&self, cluster: Cluster, spaces: &[&str]) -> Outcome<Host> {
        let builder = game::builder(&self.probe, spaces);
        let database = self.database();
        let thread = Thread::start()?;
        let node = thread.run(async move { Ok(builder.join(cluster, &database).await?) }).await?;
        Ok(Host { node, thread })
    }

    fn cluster(&self) -> Cluster {
        Cluster::new(Broker::nats(self.nats.urls())).lease(self.lease)
    }

    fn database(&self) -> String {
        format!("sqlite:{}", self.folder.path().join("provinces.db").display())
    }
}
