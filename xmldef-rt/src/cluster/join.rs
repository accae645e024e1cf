//! Joining a cluster: checking that the node fits before anything is written, and taking a lease.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::BoxStream;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep};

use super::error::BusError;
use super::member::{Admission, Member, Steps};
use super::other_nodes::ThroughMember;
use super::records::{self, Key, MemberRecord, NodeId, PROTOCOL};
use super::releases::Release;
use super::settings::Cluster;
use super::survey::Survey;
use super::vetting::{Vetting, create};
use crate::descriptor::Descriptor;
use crate::node::{Clock, Joining, Node, NodeBuilder, NodeError, NodeErrorKind, Result};
use crate::store::hosting::DatabaseId;
use crate::store::{Store, StoreError};
use crate::tokio::relay::{Relay, Relayed};

/// The low bits of a client's id count a gateway's connections, and the others are its start.
const CONNECTION_BITS: u32 = 40;

/// How often a node that joins looks for the pulse of its database.
const PULSE_PAUSE: Duration = Duration::from_millis(50);

/// A node that has taken its lease, and is not ready yet.
pub(super) struct Joined {
    pub node: Node,
    pub store: Store,
    pub id: NodeId,
    pub steps: Steps,
    pub ready: oneshot::Receiver<()>,
}

/// What a node has once it has taken its lease.
struct Leased {
    store: Store,
    datagrams: BoxStream<'static, Bytes>,
    first_id: u64,
    revision: u64,
    at: Instant,
}

#[derive(Clone, Copy)]
struct Database<'a> {
    url: &'a str,
    descriptor: &'static [u8],
    consent: &'a str,
    has_own_thread: bool,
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
    builder.check()?;
    cluster.check()?;
    let descriptor = Descriptor::from_bytes(builder.descriptor).map_err(NodeError::faulty)?;
    let name = cluster.name.clone().unwrap_or_else(|| descriptor.package.id.clone());
    let release = Release::new(builder.descriptor, descriptor);
    let schema = release.schema.clone();
    let mut record = MemberRecord {
        protocol: PROTOCOL,
        name: cluster.node_name.clone(),
        lease: cluster.lease,
        schema: schema.digest.clone(),
        schema_pieces: schema.pieces().len(),
        version: release.descriptor.package.version.clone(),
        has_world: cluster.has_world,
        targets: cluster.targets.clone(),
        ..MemberRecord::default()
    };
    let bus = cluster.broker.connect(&name).await?;
    let mut vetting = Vetting {
        bus: &*bus,
        cluster_name: &name,
        survey: Survey::take(&*bus).await?,
        release,
        running_nodes: cluster.running_nodes.clone(),
        candidacy: None,
    };
    let is_real = matches!(clock, Clock::Real { .. });
    let database = Database {
        url,
        descriptor: builder.descriptor,
        consent: &builder.consent,
        has_own_thread: is_real,
    };
    // Boxed, as each caller's future would otherwise be as large.
    let leased = Box::pin(take_lease(&mut vetting, &mut record, database)).await;
    vetting.withdraw().await;
    let Leased { store, datagrams, first_id, revision, at } = leased?;
    let changes = vetting.survey.into_changes();
    let me = NodeId::of_writer(store.writer());
    // The node's clock starts with its lease.
    let clock = if is_real { Clock::Real { start: at } } else { clock };

    let sessions_elsewhere = Arc::new(AtomicUsize::new(0));
    let (steps, step_receiver) = Steps::channel();
    let (tell_ready, ready) = oneshot::channel();
    let admission = Admission {
        settings: cluster,
        me,
        bus,
        datagrams,
        changes,
        record,
        revision,
        schema,
        sessions_elsewhere: sessions_elsewhere.clone(),
        steps: (steps.clone(), step_receiver),
        ready: tell_ready,
    };
    let relay_steps = steps.clone();
    let tell =
        move |relayed: Relayed| relay_steps.push(|member, core| member.take_relayed(core, relayed));
    let lease_bus = admission.bus.clone();
    let joining = Joining {
        make: Box::new(|core, founding| Box::new(Member::new(admission, core, founding))),
        other_nodes: Arc::new(ThroughMember { steps: steps.clone(), sessions_elsewhere }),
        relay: Relay { first_id, tell: Arc::new(tell) },
    };
    match Box::pin(builder.start_as(store.clone(), clock, Some(joining))).await {
        Ok(node) => Ok(Joined { node, store, id: me, steps, ready }),
        Err(error) => {
            // If this fails too, the key runs out instead.
            let _ = lease_bus.swap(&Key::Member(me).to_string(), Some(revision), None).await;
            Err(error)
        }
    }
}

async fn take_lease(
    vetting: &mut Vetting<'_>,
    record: &mut MemberRecord,
    database: Database<'_>,
) -> Result<Leased> {
    vetting.check_schemas().await?;
    // In a test, the members' clock stands still while a node joins.
    let do_members_run = vetting.running_nodes.is_none();
    let mut pulse = None;
    if do_members_run {
        pulse = Store::pulse(database.url).await.map_err(cannot_open)?;
    }
    vetting.stand(record).await?;
    vetting.check_schemas().await?;
    if do_members_run {
        refuse_a_copy(vetting, database.url, pulse).await?;
    }
    let store = open(vetting, database).await?;
    record.database = store.database_id().await?.to_string();
    store.prepare_keys().await?;

    let bus = vetting.bus;
    let me = NodeId::of_writer(store.writer());
    let datagrams = bus.subscribe(me.0).await?;
    let first_id = store.count_start().await?.cast_unsigned() << CONNECTION_BITS;
    let revision = create(bus, &Key::Member(me), records::write(record)).await?;
    let at = Instant::now();
    if let Err(error) = vetting.check_again().await {
        // If this fails too, the key runs out instead.
        let _ = bus.swap(&Key::Member(me).to_string(), Some(revision), None).await;
        return Err(error);
    }
    Ok(Leased { store, datagrams, first_id, revision, at })
}

/// A copy of the members' database has its id, but does not show the pulse that they give it for a candidate.
async fn refuse_a_copy(
    vetting: &mut Vetting<'_>,
    url: &str,
    first_pulse: Option<DatabaseId>,
) -> Result {
    let next_pulse = async {
        loop {
            sleep(PULSE_PAUSE).await;
            if Store::pulse(url).await.is_ok_and(|pulse| pulse != first_pulse) {
                return;
            }
        }
    };
    let is_copy = tokio::select! {
        () = next_pulse => false,
        has_twins = outlasts_twins(vetting, url) => has_twins?,
    };
    if is_copy {
        let reason = "its nodes do not write to this database, which seems to be a copy of theirs; \
                      give all nodes the same one, or this node another cluster's name";
        return Err(vetting.cannot_join(NodeError::faulty(reason)));
    }
    Ok(())
}

/// Gives the members whose database has the same id as ours a lease's time, and says whether any lives.
async fn outlasts_twins(vetting: &mut Vetting<'_>, url: &str) -> Result<bool> {
    vetting.until_first_in_line().await;
    if vetting.survey.members().next().is_none() {
        return Ok(false);
    }
    let Some(id) = Store::identify(url).await.map_err(cannot_open)? else { return Ok(false) };
    if !vetting.survey.members().any(|(_, _, member)| member.database == id.to_string()) {
        return Ok(false);
    }
    vetting.gives_members_time().await
}

/// Opens the database, unless a node that lives is on another, or would be harmed by the migration.
async fn open(vetting: &mut Vetting<'_>, database: Database<'_>) -> Result<Store> {
    let others = Vec::from_iter(vetting.survey.members().map(|(_, _, record)| record.clone()));
    match open_beside(&others, database).await {
        Err(error) if error.kind() != NodeErrorKind::Unavailable && !others.is_empty() => {
            if vetting.finds_a_live_member().await? {
                return Err(vetting.cannot_join(error));
            }
            open_beside(&[], database).await
        }
        outcome => outcome,
    }
}

/// `others` are the nodes that seem to be running.
async fn open_beside(others: &[MemberRecord], database: Database<'_>) -> Result<Store> {
    let Database { url, descriptor, consent, has_own_thread } = database;
    if others.is_empty() {
        let opened = if has_own_thread {
            Store::open_on_own_thread(url, descriptor, consent).await
        } else {
            Store::open_with_consent(url, descriptor, consent).await
        };
        return opened.map_err(cannot_open);
    }
    let ours = Store::identify(url).await.map_err(cannot_open)?.map(|id| id.to_string());
    if let Some(other) = others.iter().find(|other| ours.as_ref() != Some(&other.database)) {
        let name = &other.name;
        return Err(NodeError::faulty(format_args!(
            "its node {name:?} is on another database; give all nodes the same one, or this node another cluster's name"
        )));
    }
    let opened = if has_own_thread {
        Store::open_beside_others_on_own_thread(url, descriptor, consent).await
    } else {
        Store::open_beside_others(url, descriptor, consent).await
    };
    opened.map_err(cannot_open)
}

fn cannot_open(error: StoreError) -> NodeError {
    NodeError::from(error).about("cannot open the database")
}

impl From<BusError> for NodeError {
    fn from(error: BusError) -> Self {
        use super::error::BusErrorKind::{Unavailable, Unreachable};

        let may_pass = matches!(error.kind(), Unavailable | Unreachable);
        Self::new(if may_pass { NodeErrorKind::Unavailable } else { NodeErrorKind::Faulty }, error)
    }
}
