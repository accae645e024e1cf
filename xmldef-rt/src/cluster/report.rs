//! What an operator can learn of a cluster from its broker alone.

use std::time::Duration;

use serde::Serialize;
use tokio::time::Instant;

use super::bus::Broker;
use super::error::BusError;
use super::records::{FounderRecord, Key, MemberRecord, NodeId, SpaceKey, SpaceRecord, Stage};
use super::survey::Survey;

/// How long a report waits for each node to renew its lease, which they do at least once a second.
const RENEWAL_PATIENCE: Duration = Duration::from_millis(2500);

/// One cluster, as [`Broker::report`] has found it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClusterReport {
    /// The name of the cluster.
    pub name: String,
    /// The nodes of the cluster, in the order of their names.
    pub nodes: Vec<NodeReport>,
}

/// What a node of a [`ClusterReport`] has last said of itself.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NodeReport {
    /// The id of this run of the node, as logs give it.
    pub id: String,
    /// The [name](super::Cluster::node_name) of the node.
    pub name: String,
    /// `joining`, `ready`, `draining`, `closing` or `left`.
    pub stage: &'static str,
    /// Whether the node has renewed its lease while the report waited. If not, it has probably died.
    pub is_renewing: bool,
    /// Whether the node has the singletons, and what `on_start` has created.
    pub is_founder: bool,
    /// Whether the node takes spaces.
    pub has_world: bool,
    /// Whether the node has handlers for clients.
    pub serves_clients: bool,
    /// Whether the node has handlers for the routes between servers.
    pub serves_servers: bool,
    /// The targets that the node [serves](super::Cluster::serve).
    pub targets: Vec<String>,
    /// The `version` of the node's schema.
    pub version: String,
    /// How many entities live on the node.
    pub entities: usize,
    /// How many players' sessions the node has.
    pub sessions: usize,
    /// How many clients the node is the gateway of.
    pub connections: usize,
    /// The load of the node, by which spaces are placed.
    pub load: usize,
    /// The names of the node's named spaces.
    pub spaces: Vec<String>,
    /// The numbers of the node's spaces whose numbers the game has chosen.
    pub numbered_spaces: Vec<u32>,
    /// How many instances the node has.
    pub instances: usize,
}

impl Broker {
    /// Lists the nodes of the cluster with this name, and writes nothing. It waits up to 2.5 s to
    /// see which of them are alive.
    pub async fn report(&self, name: &str) -> Result<ClusterReport, BusError> {
        let bus = self.connect_existing(name).await?;
        let mut survey = Survey::take(&*bus).await?;
        let first_revisions = survey.revisions();
        let has_renewed = |key: &Key, revision: u64| first_revisions.get(key) != Some(&revision);
        let deadline = Instant::now() + RENEWAL_PATIENCE;
        loop {
            let have_all_renewed =
                survey.members().all(|(key, revision, _)| has_renewed(key, revision));
            if have_all_renewed || !survey.follow(deadline).await {
                break;
            }
        }

        let mut nodes = Vec::new();
        for (key, revision, record) in survey.members() {
            if let Key::Member(node) = key {
                nodes.push(report_node(&survey, *node, record, has_renewed(key, revision)));
            }
        }
        nodes.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(ClusterReport { name: name.into(), nodes })
    }

    /// Gives the [report](Self::report) of each cluster on this broker, in the order of their names.
    ///
    /// ```
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), xmldef_rt::cluster::BusError> {
    /// let broker = xmldef_rt::cluster::Broker::in_memory();
    /// assert!(broker.report_all().await?.is_empty());
    /// # Ok(())
    /// # }
    /// ```
    pub async fn report_all(&self) -> Result<Vec<ClusterReport>, BusError> {
        let names = self.cluster_names().await?;
        futures_util::future::try_join_all(names.iter().map(|name| self.report(name))).await
    }
}

fn report_node(
    survey: &Survey,
    node: NodeId,
    record: &MemberRecord,
    is_renewing: bool,
) -> NodeReport {
    let mut spaces = Vec::new();
    let mut numbered_spaces = Vec::new();
    for key in survey.values.keys() {
        if let Key::Space(space) = key
            && survey.record::<SpaceRecord>(key).is_some_and(|record| record.node == node)
        {
            match space {
                SpaceKey::Name(name) => spaces.push(name.clone()),
                SpaceKey::Number(number) => numbered_spaces.push(*number),
            }
        }
    }
    let founder: Option<FounderRecord> = survey.record(&Key::Founder);
    NodeReport {
        id: node.to_string(),
        name: record.name.clone(),
        stage: match record.stage {
            Stage::Joining => "joining",
            Stage::Ready => "ready",
            Stage::Draining => "draining",
            Stage::Closing => "closing",
            Stage::Left => "left",
        },
        is_renewing,
        is_founder: founder.is_some_and(|founder| founder.node == node),
        has_world: record.has_world,
        serves_clients: record.serves_clients,
        serves_servers: record.serves_servers,
        targets: record.targets.clone(),
        version: record.version.clone(),
        entities: record.entities,
        sessions: record.sessions,
        connections: record.connections,
        load: record.load,
        spaces,
        numbered_spaces,
        instances: record.instances,
    }
}
