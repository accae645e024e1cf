//! Joining a cluster: checking that the node fits before anything is written, and taking a lease.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::BoxStream;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep};

use super::bus::Bus;
use super::error::BusError;
use super::member::{Admission, Member, Steps};
use super::other_nodes::ThroughMember;
use super::records::{self, Key, MemberRecord, NodeId, PROTOCOL};
use super::releases::Release;
use super::settings::Cluster;
use super::survey::Survey;
use super::vetting::{Vetting, create};
use crate::descriptor::Descriptor;
use crate::node::{
    Clock, Database, Joining, Node, NodeBuilder, NodeError, NodeErrorKind, Result, cannot_open,
};
use crate::store::Store;
use crate::store::hosting::{DatabaseId, Probe};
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
    me: NodeId,
    record: MemberRecord,
    store: Store,
    datagrams: BoxStream<'static, Bytes>,
    first_id: u64,
    revision: u64,
    at: Instant,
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
    let schema = &release.schema;
    let record = MemberRecord {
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
    let database = builder.database(url, matches!(clock, Clock::Real { .. }));
    // Boxed, as each caller's future would otherwise be as large.
    let leased = Box::pin(take_lease(&mut vetting, record, database)).await;
    vetting.withdraw().await;
    let leased = leased?;
    let lease_key = Key::Member(leased.me).to_string();
    let revision = leased.revision;
    let joined =
        Box::pin(start_member(builder, cluster, bus.clone(), vetting, leased, clock)).await;
    if joined.is_err() {
        // If this fails too, the key runs out instead.
        let _ = bus.swap(&lease_key, Some(revision), None).await;
    }
    joined
}

async fn start_member(
    builder: NodeBuilder,
    cluster: Cluster,
    bus: Arc<dyn Bus>,
    mut vetting: Vetting<'_>,
    leased: Leased,
    mut clock: Clock,
) -> Result<Joined> {
    vetting.check_again().await?;
    let Leased { me, record, store, datagrams, first_id, revision, at } = leased;
    // The node's clock starts with its lease.
    if let Clock::Real { start } = &mut clock {
        *start = at;
    }

    let sessions_elsewhere = Arc::new(AtomicUsize::new(0));
    let (steps, step_receiver) = Steps::channel();
    let (tell_ready, ready) = oneshot::channel();
    let admission = Admission {
        settings: cluster,
        me,
        bus,
        datagrams,
        changes: vetting.survey.into_changes(),
        record,
        revision,
        schema: vetting.release.schema,
        sessions_elsewhere: sessions_elsewhere.clone(),
        steps: (steps.clone(), step_receiver),
        ready: tell_ready,
    };
    let relay_steps = steps.clone();
    let tell =
        move |relayed: Relayed| relay_steps.push(|member, core| member.take_relayed(core, relayed));
    let joining = Joining {
        make: Box::new(|core, founding| Box::new(Member::new(admission, core, founding))),
        other_nodes: Arc::new(ThroughMember { steps: steps.clone(), sessions_elsewhere }),
        relay: Relay { first_id, tell: Arc::new(tell) },
    };
    let node = builder.start_as(store.clone(), clock, Some(joining)).await?;
    Ok(Joined { node, store, id: me, steps, ready })
}

async fn take_lease(
    vetting: &mut Vetting<'_>,
    mut record: MemberRecord,
    database: Database<'_>,
) -> Result<Leased> {
    vetting.check_schemas().await?;
    let mut probe = Probe::new(database.url);
    let id = stand_and_identify(vetting, &record, &mut probe).await;
    probe.close().await;
    let store = open(vetting, database, id?).await?;
    record.database = store.database_id().await?.to_string();
    store.prepare_keys().await?;

    let bus = vetting.bus;
    let me = NodeId::of_writer(store.writer());
    let datagrams = bus.subscribe(me.0).await?;
    let first_id = store.count_start().await?.cast_unsigned() << CONNECTION_BITS;
    let revision = create(bus, &Key::Member(me), records::write(&record)).await?;
    Ok(Leased { me, record, store, datagrams, first_id, revision, at: Instant::now() })
}

/// Stands as a candidate, and gives the id of the node's database. It fails if that is a copy of the
/// members', which has their id but does not show the pulse that they give it for a candidate.
async fn stand_and_identify(
    vetting: &mut Vetting<'_>,
    record: &MemberRecord,
    probe: &mut Probe<'_>,
) -> Result<Option<String>> {
    let first_pulse = probe.pulse().await.map_err(cannot_open)?;
    vetting.stand(record).await?;
    vetting.check_schemas().await?;
    // In a test the members' clock stands still while a node joins, so they give no pulse.
    let mut may_be_a_copy = vetting.running_nodes.is_none();
    if may_be_a_copy {
        tokio::select! {
            () = next_pulse(probe, first_pulse) => may_be_a_copy = false,
            () = vetting.until_first_in_line() => {}
        }
    }
    let Some(id) = probe.id().await.map_err(cannot_open)? else { return Ok(None) };
    let id = id.to_string();
    if may_be_a_copy && vetting.survey.members().any(|(_, _, member)| member.database == id) {
        let is_copy = tokio::select! {
            () = next_pulse(probe, first_pulse) => false,
            is_any_alive = vetting.gives_members_time() => is_any_alive?,
        };
        if is_copy {
            let fault =
                "its nodes do not write to this database, which seems to be a copy of theirs";
            return Err(vetting.cannot_join(wrong_database(fault)));
        }
    }
    Ok(Some(id))
}

async fn next_pulse(probe: &mut Probe<'_>, first_pulse: Option<DatabaseId>) {
    loop {
        sleep(PULSE_PAUSE).await;
        if probe.pulse().await.is_ok_and(|pulse| pulse != first_pulse) {
            return;
        }
    }
}

/// Opens the database, unless a node that lives is on one with another `id`, or would be harmed by
/// the migration.
async fn open(
    vetting: &mut Vetting<'_>,
    database: Database<'_>,
    id: Option<String>,
) -> Result<Store> {
    if vetting.survey.members().next().is_none() {
        return database.open().await;
    }
    let stranger =
        vetting.survey.members().find(|(_, _, member)| id.as_ref() != Some(&member.database));
    let opened = match stranger.map(|(_, _, member)| member.name.clone()) {
        Some(name) => Err(wrong_database(&format!("its node {name:?} is on another database"))),
        None => database.open_beside_others().await,
    };
    match opened {
        Err(error) if error.kind() != NodeErrorKind::Unavailable => {
            if vetting.finds_a_live_member().await? {
                return Err(vetting.cannot_join(error));
            }
            database.open().await
        }
        opened => opened,
    }
}

fn wrong_database(fault: &str) -> NodeError {
    NodeError::faulty(format_args!(
        "{fault}; give all nodes the same one, or this node another cluster's name"
    ))
}

impl From<BusError> for NodeError {
    fn from(error: BusError) -> Self {
        use super::error::BusErrorKind::{Unavailable, Unreachable};

        let may_pass = matches!(error.kind(), Unavailable | Unreachable);
        Self::new(if may_pass { NodeErrorKind::Unavailable } else { NodeErrorKind::Faulty }, error)
    }
}
