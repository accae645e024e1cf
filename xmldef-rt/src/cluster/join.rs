//! Joining a cluster: checking that the node fits before anything is written, and taking a lease.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout};

use super::bus::{Bus, Change};
use super::error::BusError;
use super::member::{Admission, Member, Steps};
use super::records::{self, Key, MemberRecord, NodeId, PROTOCOL};
use super::settings::Cluster;
use crate::descriptor::Descriptor;
use crate::node::{Clock, Joining, Node, NodeBuilder, NodeError, NodeErrorKind, Result};
use crate::store::{Store, StoreError};
use crate::tokio::relay::{Relay, Relayed};

/// How long the broker may take to tell all its keys, or to take the first lease.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(30);

/// The low bits of a client's id count a gateway's connections, and the others are its start.
const CONNECTION_BITS: u32 = 40;

/// A node that has taken its lease, and is not ready yet.
pub(super) struct Joined {
    pub node: Node,
    pub store: Store,
    pub id: NodeId,
    pub steps: Steps,
    pub ready: oneshot::Receiver<()>,
}

/// The keys as a node finds them.
struct Survey {
    /// All that has been taken from `changes`, which the member is told again.
    seen: Vec<Change>,
    changes: BoxStream<'static, Change>,
    /// Each with the revision of its key. They may have died long ago, if none has outlived the others.
    members: BTreeMap<NodeId, (u64, MemberRecord)>,
}

impl NodeBuilder {
    /// Starts the game as one node of `cluster`, on the database at `url` that all its nodes share.
    ///
    /// It returns once the node is ready to play. It fails, and has written nothing to the database, if
    /// the broker cannot be used, or if the running nodes are on another database or have a schema that
    /// is not compatible with this one. See [the module](crate::cluster) for an example.
    pub async fn join(self, cluster: Cluster, url: &str) -> Result<Node> {
        let joined =
            begin_to_join(self, cluster, url, Clock::Real { start: Instant::now() }).await?;
        until_ready(&joined.node, joined.ready).await?;
        Ok(joined.node)
    }
}

pub(super) async fn until_ready(node: &Node, ready: oneshot::Receiver<()>) -> Result {
    match ready.await {
        Ok(()) => Ok(()),
        Err(_) => node.stopped().await.and(Err(NodeError::stopped())),
    }
}

pub(super) async fn begin_to_join(
    builder: NodeBuilder,
    cluster: Cluster,
    url: &str,
    clock: Clock,
) -> Result<Joined> {
    builder.settings.check()?;
    cluster.check()?;
    let descriptor = Descriptor::from_bytes(builder.descriptor).map_err(NodeError::faulty)?;
    let name = cluster.name.as_deref().unwrap_or(&descriptor.package.id);
    let bus = cluster.broker.connect(name).await?;
    let mut survey = Survey::take(&*bus).await?;

    let mut record = MemberRecord {
        protocol: PROTOCOL,
        name: cluster.node_name.clone(),
        lease: cluster.lease,
        schema: descriptor.package.schema_root_hash.clone(),
        version: descriptor.package.version.clone(),
        has_world: cluster.has_world,
        targets: cluster.targets.clone(),
        ..MemberRecord::default()
    };
    let is_real = matches!(clock, Clock::Real { .. });
    let store = match open_beside(&survey, &builder, &record, url, is_real).await {
        Ok(store) => store,
        Err(error) if error.kind() == NodeErrorKind::Unavailable || survey.members.is_empty() => {
            return Err(error);
        }
        Err(error) => {
            if survey.finds_a_live_member(&*bus).await? {
                return Err(error.about(&format!("cannot join the cluster {name:?}")));
            }
            open_beside(&survey, &builder, &record, url, is_real).await?
        }
    };
    record.database = store.database_id().await?.to_string();
    store.prepare_keys().await?;

    let me = NodeId::of_writer(store.writer());
    let datagrams = bus.subscribe(me.0).await?;
    let first_id = store.count_start().await?.cast_unsigned() << CONNECTION_BITS;
    let revision = take_lease(&*bus, me, &record).await?;
    // The node's clock starts with its lease.
    let clock = if is_real { Clock::Real { start: Instant::now() } } else { clock };

    let (steps, step_receiver) = Steps::channel();
    let (tell_ready, ready) = oneshot::channel();
    let admission = Admission {
        settings: cluster,
        me,
        bus,
        datagrams,
        changes: stream::iter(survey.seen).chain(survey.changes).boxed(),
        record,
        revision,
        steps: (steps.clone(), step_receiver),
        ready: tell_ready,
    };
    let relay_steps = steps.clone();
    let tell =
        move |relayed: Relayed| relay_steps.push(|member, core| member.take_relayed(core, relayed));
    let lease_bus = admission.bus.clone();
    let joining = Joining {
        make: Box::new(|core, founding| Box::new(Member::new(admission, core, founding))),
        relay: Relay { first_id, tell: Arc::new(tell) },
    };
    match builder.start_as(store.clone(), clock, Some(joining)).await {
        Ok(node) => Ok(Joined { node, store, id: me, steps, ready }),
        Err(error) => {
            // If this fails too, the key runs out instead.
            let _ = lease_bus.swap(&Key::Member(me).to_string(), Some(revision), None).await;
            Err(error)
        }
    }
}

/// Opens the database, unless the node does not fit those that seem to be running.
async fn open_beside(
    survey: &Survey,
    builder: &NodeBuilder,
    ours: &MemberRecord,
    url: &str,
    has_own_thread: bool,
) -> Result<Store> {
    let cannot_open = |error: StoreError| NodeError::from(error).about("cannot open the database");
    let NodeBuilder { descriptor, consent, .. } = builder;
    if survey.members.is_empty() {
        let opened = if has_own_thread {
            Store::open_on_own_thread(url, descriptor, consent).await
        } else {
            Store::open_with_consent(url, descriptor, consent).await
        };
        return opened.map_err(cannot_open);
    }
    let database = Store::identify(url).await.map_err(cannot_open)?.map(|id| id.to_string());
    for (_, theirs) in survey.members.values() {
        check_fellow(ours, database.as_deref(), theirs)?;
    }
    let opened = if has_own_thread {
        Store::open_beside_others_on_own_thread(url, descriptor, consent).await
    } else {
        Store::open_beside_others(url, descriptor, consent).await
    };
    opened.map_err(cannot_open)
}

fn check_fellow(ours: &MemberRecord, database: Option<&str>, theirs: &MemberRecord) -> Result {
    let name = &theirs.name;
    let fault = if theirs.protocol != ours.protocol {
        format!(
            "its node {name:?} speaks version {} between nodes, and this xmldef version {}",
            theirs.protocol, ours.protocol
        )
    } else if database != Some(&theirs.database) {
        format!(
            "its node {name:?} is on another database; give all nodes the same one, or this node another cluster's name"
        )
    } else if theirs.schema != ours.schema {
        format!("its node {name:?} has another schema, of version {}", theirs.version)
    } else {
        return Ok(());
    };
    Err(NodeError::faulty(fault))
}

async fn take_lease(bus: &dyn Bus, me: NodeId, record: &MemberRecord) -> Result<u64> {
    let key = Key::Member(me).to_string();
    let deadline = Instant::now() + PATIENCE;
    loop {
        // A write that seemed to fail may have landed.
        let failure = match bus.swap(&key, None, Some(records::write(record))).await {
            Ok(Some(revision)) => return Ok(revision),
            Ok(None) | Err(_) => match bus.read(&key).await {
                Ok(Some(entry)) => return Ok(entry.revision),
                Ok(None) => no_answer(),
                Err(error) => error.into(),
            },
        };
        if Instant::now() >= deadline {
            return Err(failure);
        }
        tokio::task::yield_now().await;
    }
}

impl Survey {
    async fn take(bus: &dyn Bus) -> Result<Self> {
        let mut survey = Self { seen: Vec::new(), changes: bus.watch(), members: BTreeMap::new() };
        while survey.seen.last() != Some(&Change::CaughtUp) {
            let change = timeout(PATIENCE, survey.changes.next()).await;
            survey.note(change.ok().flatten().ok_or_else(no_answer)?);
        }
        Ok(survey)
    }

    /// Says whether the change is a sign of a node's life.
    fn note(&mut self, change: Change) -> bool {
        let mut is_sign_of_life = false;
        if let Change::Key { key, revision, value } = &change
            && let Some(key @ Key::Member(node)) = Key::parse(key)
        {
            match value.as_deref().and_then(|value| records::read(&key, value)) {
                Some(record) => {
                    self.members.insert(node, (*revision, record));
                    is_sign_of_life = true;
                }
                None => _ = self.members.remove(&node),
            }
        }
        self.seen.push(change);
        is_sign_of_life
    }

    /// Waits for a renewal. If none comes within the longest lease, the members' keys are deleted.
    async fn finds_a_live_member(&mut self, bus: &dyn Bus) -> Result<bool> {
        let lease = self.members.values().map(|(_, record)| record.lease).max().unwrap_or_default();
        let deadline = Instant::now() + lease;
        while !self.members.is_empty()
            && let Ok(change) = tokio::time::timeout_at(deadline, self.changes.next()).await
        {
            if self.note(change.ok_or_else(no_answer)?) {
                return Ok(true);
            }
        }
        for (node, (revision, _)) in std::mem::take(&mut self.members) {
            if bus.swap(&Key::Member(node).to_string(), Some(revision), None).await?.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn no_answer() -> NodeError {
    NodeError::new(
        NodeErrorKind::Unavailable,
        format_args!("the broker has not answered within {PATIENCE:?}"),
    )
}

impl From<BusError> for NodeError {
    fn from(error: BusError) -> Self {
        use super::error::BusErrorKind::{Unavailable, Unreachable};

        let may_pass = matches!(error.kind(), Unavailable | Unreachable);
        Self::new(if may_pass { NodeErrorKind::Unavailable } else { NodeErrorKind::Faulty }, error)
    }
}
