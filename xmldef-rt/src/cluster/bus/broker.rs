//! The choice of a broker.

#[cfg(feature = "nats")]
use std::path::PathBuf;
use std::sync::Arc;

use super::contract::Bus;
use super::memory::MemoryBroker;
#[cfg(feature = "nats")]
use super::nats::{NatsBus, Settings};
use crate::cluster::error::{BusError, BusErrorKind};

/// The most bytes in a cluster's name. Escaped, it must fit in the name of a folder.
const MAX_NAME: usize = 64;

/// Where the nodes of a cluster meet. Clones name the same broker, and `Debug` shows no secret.
///
/// Making one does no I/O. A bad address or file is reported when a node connects.
#[derive(Clone, Debug)]
pub struct Broker {
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Memory(MemoryBroker),
    #[cfg(feature = "nats")]
    Nats(Box<Settings>),
}

impl Broker {
    /// A broker inside this process, for nodes that run as its threads. Give each node a clone.
    pub fn in_memory() -> Self {
        Self::from_memory(MemoryBroker::immediate())
    }

    /// A broker that a simulation keeps control of.
    pub(crate) fn from_memory(memory: MemoryBroker) -> Self {
        Self { kind: Kind::Memory(memory) }
    }

    /// Connects to the cluster of that name, and makes its bucket if there is none.
    pub(crate) async fn connect(&self, cluster_name: &str) -> Result<Arc<dyn Bus>, BusError> {
        check_name(cluster_name)?;
        match &self.kind {
            Kind::Memory(memory) => Ok(Arc::new(memory.connect(cluster_name))),
            #[cfg(feature = "nats")]
            Kind::Nats(settings) => Ok(Arc::new(NatsBus::connect(settings, cluster_name).await?)),
        }
    }

    /// Connects without writing anything. Fails with `NoCluster` if no node has ever connected.
    pub(crate) async fn connect_existing(
        &self,
        cluster_name: &str,
    ) -> Result<Arc<dyn Bus>, BusError> {
        check_name(cluster_name)?;
        match &self.kind {
            Kind::Memory(memory) => {
                if !memory.cluster_names().iter().any(|name| name == cluster_name) {
                    let message = format!("the broker has no cluster named {cluster_name:?}");
                    return Err(BusError::new(BusErrorKind::NoCluster, message));
                }
                Ok(Arc::new(memory.connect(cluster_name)))
            }
            #[cfg(feature = "nats")]
            Kind::Nats(settings) => {
                Ok(Arc::new(NatsBus::connect_existing(settings, cluster_name).await?))
            }
        }
    }

    /// The names of the clusters on this broker, sorted, whether or not their nodes still run.
    pub(crate) async fn cluster_names(&self) -> Result<Vec<String>, BusError> {
        match &self.kind {
            Kind::Memory(memory) => Ok(memory.cluster_names()),
            #[cfg(feature = "nats")]
            Kind::Nats(settings) => NatsBus::cluster_names(settings).await,
        }
    }
}

/// These options have no effect on a broker in memory.
#[cfg(feature = "nats")]
impl Broker {
    /// A NATS broker, of version 2.9 or later and with JetStream.
    ///
    /// `urls` are those of one or more of its servers, separated by commas. Each is `nats://host:port`,
    /// or `tls://host:port` to insist on TLS. `user:password@` or `token@` may stand before a host, and
    /// holds for all the servers. In those, write a comma as `%2C` and a percent sign as `%25`.
    ///
    /// ```
    /// use xmldef_rt::cluster::Broker;
    ///
    /// let broker = Broker::nats("tls://game:sesame@nats-1:4222,tls://nats-2:4222")
    ///     .root_certificate("nats-root.pem");
    /// assert!(!format!("{broker:?}").contains("sesame"));
    /// ```
    pub fn nats(urls: impl Into<String>) -> Self {
        Self { kind: Kind::Nats(Box::new(Settings { urls: urls.into(), ..Settings::default() })) }
    }

    /// Logs in to NATS with a `.creds` file, which holds a user's JWT and seed.
    pub fn credentials_file(self, path: impl Into<PathBuf>) -> Self {
        self.with(|settings| settings.credentials_file = Some(path.into()))
    }

    /// Logs in to NATS with the seed of a user's NKey, which starts with `SU`.
    pub fn nkey(self, seed: impl Into<String>) -> Self {
        self.with(|settings| settings.nkey_seed = Some(seed.into()))
    }

    /// Insists on TLS to NATS, and trusts the roots in this PEM file in place of the system's.
    pub fn root_certificate(self, path: impl Into<PathBuf>) -> Self {
        self.with(|settings| settings.root_certificate = Some(path.into()))
    }

    /// Insists on TLS to NATS, and shows it the certificate chain and key in these PEM files.
    pub fn client_certificate(self, chain: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Self {
        self.with(|settings| settings.client_certificate = Some((chain.into(), key.into())))
    }

    /// Sets how many NATS servers, from 1 to 5, keep a copy of the cluster's keys.
    ///
    /// The default is 3 if the broker is clustered, and 1 if not. It counts only for the first node
    /// that ever joins, which makes the bucket.
    pub fn replicas(self, replicas: usize) -> Self {
        self.with(|settings| settings.replicas = Some(replicas))
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        if let Kind::Nats(settings) = &mut self.kind {
            change(settings);
        }
        self
    }
}

fn check_name(cluster_name: &str) -> Result<(), BusError> {
    if !(1..=MAX_NAME).contains(&cluster_name.len()) {
        let length = cluster_name.len();
        let message = format!("a cluster's name has 1 to {MAX_NAME} bytes, and this has {length}");
        return Err(BusError::new(BusErrorKind::Invalid, message));
    }
    Ok(())
}
