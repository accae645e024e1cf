//! What a cluster keeps in the broker's keys. Each value but a descriptor is JSON, so that an operator can read it.

use std::fmt;
use std::time::Duration;

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::node::DataMap;

/// The version of these records and of the messages. Nodes with different ones cannot work together.
pub(super) const PROTOCOL: u32 = 1;

/// One run of one node. It is the number by which rows name their writer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct NodeId(pub u64);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Key {
    /// A node is alive for as long as this is there.
    Member(NodeId),
    /// A node that is about to join. Its number is not the one that it will have as a member.
    Candidate(NodeId),
    /// A piece of the descriptor that has this digest.
    Schema(String, usize),
    Founder,
    /// How many blocks of ids have been handed out.
    Blocks,
    Space(SpaceKey),
    Data(DataKey),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct DataKey {
    pub era: i64,
    pub map: DataMap,
    pub name: String,
}

/// What the game knows a space by, other than an instance.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum SpaceKey {
    Name(String),
    Number(u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stage {
    #[default]
    Joining,
    Ready,
    /// It is handing its world to the others.
    Draining,
    /// It is putting away what is left.
    Closing,
    Left,
}

/// A node's lease, and what the others need to know of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct MemberRecord {
    pub protocol: u32,
    pub name: String,
    pub lease: Duration,
    pub stage: Stage,
    pub database: String,
    /// The digest of its descriptor, and how many keys hold that.
    pub schema: String,
    pub schema_pieces: usize,
    pub version: String,

    pub has_world: bool,
    pub serves_clients: bool,
    pub serves_servers: bool,
    pub targets: Vec<String>,
    /// The blocks of ids that the node has drawn.
    pub blocks: Vec<u32>,

    pub load: usize,
    pub entities: usize,
    pub sessions: usize,
    pub connections: usize,
    pub instances: usize,
}

/// Which node has the singletons, and what the game's `on_start` has created.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct FounderRecord {
    pub node: NodeId,
    /// How many times `on_start` has been run.
    pub run: u64,
    /// Whether the latest run is over.
    pub is_ready: bool,
    /// The number of the start at which no other node was running, and its time since 1970.
    pub era: i64,
    pub era_began: Duration,
    pub singletons: Vec<SingletonRecord>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SingletonRecord {
    pub name: String,
    /// One that a rule has deleted has none.
    pub row: Option<i64>,
    pub entity: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SpaceRecord {
    pub id: u32,
    pub node: NodeId,
    /// Whether it outlives its node.
    pub is_declared: bool,
    /// Whether `node` has opened it anew, and not taken it over from another.
    pub is_new: bool,
    /// The run of `on_start` that has created it, if one has.
    pub run: Option<u64>,
}

impl NodeId {
    pub fn of_writer(writer: i64) -> Self {
        Self(writer.cast_unsigned())
    }

    pub fn writer(self) -> i64 {
        self.0.cast_signed()
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Debug for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Key {
    pub fn parse(text: &str) -> Option<Self> {
        match text.split_once('/').unwrap_or((text, "")) {
            ("node", id) => Some(Self::Member(NodeId(u64::from_str_radix(id, 16).ok()?))),
            ("candidate", id) => Some(Self::Candidate(NodeId(u64::from_str_radix(id, 16).ok()?))),
            ("schema", piece) => {
                let (digest, index) = piece.split_once('/')?;
                Some(Self::Schema(digest.into(), index.parse().ok()?))
            }
            ("founder", _) => Some(Self::Founder),
            ("blocks", _) => Some(Self::Blocks),
            ("data", rest) => {
                let (era, rest) = rest.split_once('/')?;
                let (map, name) = rest.split_once('/')?;
                let map = DataMap::ALL.into_iter().find(|known| known.name() == map)?;
                Some(Self::Data(DataKey { era: era.parse().ok()?, map, name: name.into() }))
            }
            ("space", name) => Some(Self::Space(SpaceKey::Name(name.into()))),
            ("number", number) => Some(Self::Space(SpaceKey::Number(number.parse().ok()?))),
            _ => None,
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Member(node) => write!(f, "node/{node}"),
            Self::Candidate(node) => write!(f, "candidate/{node}"),
            Self::Schema(digest, index) => write!(f, "schema/{digest}/{index}"),
            Self::Founder => f.write_str("founder"),
            Self::Data(DataKey { era, map, name }) => write!(f, "data/{era}/{}/{name}", map.name()),
            Self::Blocks => f.write_str("blocks"),
            Self::Space(SpaceKey::Name(name)) => write!(f, "space/{name}"),
            Self::Space(SpaceKey::Number(number)) => write!(f, "number/{number}"),
        }
    }
}

pub(super) fn write(record: &impl Serialize) -> Bytes {
    serde_json::to_vec(record).expect("every key is a string").into()
}

/// A value that is damaged counts as absent, so that the next write mends it.
pub(super) fn read<T: DeserializeOwned>(key: &Key, value: &[u8]) -> Option<T> {
    let record = serde_json::from_slice(value);
    record
        .inspect_err(|error| tracing::error!(%key, %error, "a key of the cluster is damaged"))
        .ok()
}
