//! What nodes tell each other over their links.

use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::records::NodeId;
use crate::entity::Audience;
use crate::entity::world::{Snapshot, SpaceContents, SpaceEdit, SpaceLabel};
use crate::node::{NodeError, Token};
use crate::store::hosting::Ownership;

#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    /// `number` counts the sender's calls, and `moves` is how often it takes the target to have moved.
    Call {
        number: u64,
        moves: u32,
        call: Call,
    },
    /// Each call up to this one that has not been refused.
    Accepted {
        through: u64,
    },
    Refused {
        number: u64,
        place: Place,
    },
    Sighting {
        entity: u32,
        place: Place,
    },
    Question {
        ask: u64,
        question: Question,
    },
    Answer {
        ask: u64,
        reply: Reply,
    },
    /// For a space whose number the game has chosen. Any other is reached by a [`Deed`].
    EditSpace(u32, SpaceEdit),
    /// All that was in a space that the sender has handed over has followed it.
    Followed(u32),
    ToLane(u64, ToLane),
    ToFront(u64, ToFront),
    /// About the connection between two nodes' servers that its dialler has given this `number`.
    ServerLink {
        number: u64,
        is_from_dialler: bool,
        note: ServerLinkNote,
    },
    /// A push for each of the gateway's clients that has a session, but those that are `served`.
    Broadcast {
        route_id: u32,
        body: Bytes,
        served: Vec<u64>,
    },
    /// The sender has stored all, and has begun nothing that it has not accepted or answered.
    /// Its entities are now on some of these `others`, which the receiver may not know yet.
    Goodbye {
        others: Vec<NodeId>,
    },
    /// The first message to a node that has sent none. All others wait for the `Welcome`.
    Hello,
    Welcome,
}

/// Where an entity or a created space is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Place {
    At {
        node: NodeId,
        moves: u32,
    },
    /// It is between two nodes. Whoever says so will tell how that has ended.
    Moving,
    Ended,
    Unknown,
}

/// Something for an entity or a created space, wherever that is. It keeps its order through moves.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Call {
    pub target: u32,
    pub sender: Option<u32>,
    pub asker: Option<Asker>,
    pub deed: Deed,
}

/// Who waits for a reply.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Asker {
    pub node: NodeId,
    pub ask: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Deed {
    Method(MethodCall),
    Lend,
    Attach(Box<ClientInfo>, Attachment),
    EndSession(String),
    TellHome,
    TellRow,
    /// The database has durable calls for its row.
    CollectCalls,
    EditSpace(SpaceEdit),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct MethodCall {
    /// A hash of its name, which every release has alike.
    #[serde(with = "postcard::fixint::le")]
    pub method: u64,
    pub holder: usize,
    pub audience: Option<Audience>,
    pub arguments: Bytes,
    /// Whether the sender's turn has changed what is stored.
    pub is_paid: bool,
}

/// Why a client is to get an entity.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Attachment {
    Login,
    Resume(Token),
    /// Its gateway has lost track of its session. If the client has resumed elsewhere since, that stands.
    Rejoin(Token),
    /// The node of its session has died. It takes over no session that has begun since.
    Recovery,
}

/// Something for one node.
#[derive(Serialize, Deserialize)]
pub(super) enum Question {
    WhereIs(u32),
    UsesBlock(u32),
    WhoHas(Row),
    /// It is answered after the next checkpoint.
    Checkpoint,
    Arrive(Box<Party>),
    TakeBack(Box<LoanReturn>),
    Adopt(Box<Adoption>),
    /// Attach the client to the entity of this row.
    Recover(Box<ClientInfo>, Row),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Done,
    Response(Bytes),
    DeclaredError(Bytes),
    /// It was not done, and will not be.
    Undelivered,
    /// Nobody knows whether it was done.
    Unknown,
    Failed(NodeError),
    /// Ask again, as it has just changed.
    Again,
    Place(Place),
    Entity(u32),
    Row(Row),
    /// An entity, with its place if the node that answers has it.
    Holder(u32, Place),
    Yes,
    /// An entity that this node lends.
    Loan(NodeId, Box<Traveller>),
    /// A party is not taken in. Its rows are as these say.
    TurnedAway(Vec<Option<RowHandover>>),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Row {
    /// The name of its entity.
    pub table: String,
    pub id: i64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RowHandover {
    pub row: Row,
    pub ownership: Ownership,
    pub is_kept_live: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Traveller {
    pub snapshot: Snapshot,
    pub row: Option<RowHandover>,
    /// Its count of moves once it has arrived.
    pub moves: u32,
    pub calls: Vec<Call>,
}

/// Entities that move together: one, or those of a session.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Party {
    pub travellers: Vec<Traveller>,
    pub session: Option<TravellingSession>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct TravellingSession {
    pub account: Option<Row>,
    pub guest: Option<u32>,
    pub entity: u32,
    pub token: Token,
    pub identity: Option<String>,
    pub lost_for: Option<Duration>,
    pub client: Option<ClientInfo>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct LoanReturn {
    pub entity: u32,
    pub outcome: LoanOutcome,
    /// The row's, if the borrower has claimed it.
    pub ownership: Option<Ownership>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum LoanOutcome {
    Unused,
    Used(Snapshot),
    /// The borrower's turn has destroyed it.
    Ended,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Adoption {
    pub label: SpaceLabel,
    pub contents: SpaceContents,
    /// The revision of the keys at which the space's key, if it has one, names the sender.
    pub revision: u64,
    pub moves: u32,
    /// The run of `on_start` that has created it, if one has.
    pub run: Option<u64>,
}

/// All that a node needs to serve a client.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ClientInfo {
    pub id: u64,
    pub gateway: NodeId,
    pub hello: Bytes,
    pub address: Option<SocketAddr>,
    pub identity: Option<String>,
    pub entity: Option<u32>,
}

/// From a client's gateway to a node that serves it.
#[derive(Serialize, Deserialize)]
pub(super) enum ToLane {
    Open(Box<ClientInfo>),
    Frames(Bytes),
    /// So many more bytes may be sent.
    Room(usize),
    Standing {
        identity: Option<String>,
        entity: Option<u32>,
    },
    /// No more requests follow until the gateway is told to go on.
    Paused,
    /// The client has been sent all that came before this marker.
    Reached(u64),
    /// The client has a session on another node now.
    Release,
    Closed,
}

/// From a node that serves a client to its gateway.
#[derive(Serialize, Deserialize)]
pub(super) enum ToFront {
    /// The node has begun to serve it, at another's request.
    Opened,
    /// The node has no handlers yet.
    Unserved,
    Frames(Bytes),
    Room(usize),
    /// The node has the client's session, and its packets count from now on.
    Home(Box<HomeNote>),
    Pause,
    GoOn,
    /// At this marker the node's packets end, as the session goes to the node `to`.
    Handover {
        marker: u64,
        to: NodeId,
    },
    /// The session has been lost on its way, or with its entity.
    Lost,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct HomeNote {
    pub entity: u32,
    pub account: Option<Row>,
    pub token: Token,
    pub identity: Option<String>,
    /// The client hash of the node's schema, whose numbers its packets use.
    pub client_hash: String,
}

#[derive(Serialize, Deserialize)]
pub(super) enum ServerLinkNote {
    Open,
    Bytes(Bytes),
    /// So many more bytes may be sent.
    Room(usize),
    Closed,
}
