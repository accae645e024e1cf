//! What a connection must know of the schema.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;

use crate::message::route::{Direction, Kind, Route};

/// The route that no schema can declare. Its sends carry the server's updates of live entities, and
/// a client's calls of their methods.
pub const ENTITY_ROUTE: u32 = 0;

/// What the other end of a connection is. Each side is told, never asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// A client, as its server sees it.
    Client,
    /// A server, as its client sees it.
    Server,
    /// A server, as another server sees it.
    Link,
}

impl Role {
    /// What this end is to the other.
    #[cfg(feature = "lua")]
    pub(crate) fn counterpart(self) -> Self {
        match self {
            Self::Client => Self::Server,
            Self::Server => Self::Client,
            Self::Link => Self::Link,
        }
    }

    /// A server checks the rules of what it gets. A client does not, so they can be loosened later.
    #[cfg(feature = "tokio")]
    pub(crate) fn is_validated(self) -> bool {
        self != Self::Server
    }

    pub(crate) fn may_send(self, direction: Direction) -> bool {
        match direction {
            Direction::ClientToServer => self == Self::Client,
            Direction::ServerToClient => self == Self::Server,
            Direction::Bidirectional => self != Self::Link,
            Direction::ServerToServer => self == Self::Link,
            _ => false,
        }
    }
}

/// A schema's version, hashes and routes. The generated `handlers::contract()` makes one.
#[derive(Clone, Debug)]
pub struct Contract(pub(crate) Arc<Terms>);

/// The contents of a [`Contract`], as generated code writes them.
#[derive(Debug, Default)]
pub struct Terms {
    /// The manifest's `packageId`.
    pub package_id: String,
    /// The manifest's `version`.
    pub version: String,
    /// The hashes of the client profile.
    pub client: Hashes,
    /// The hashes of the full profile.
    pub full: Hashes,
    /// The client hashes of earlier releases.
    pub released: &'static [&'static str],
    /// The routes, in the order of their ids.
    pub routes: Vec<RouteTerms>,
    /// The client profile's `descriptor.bin`.
    pub client_descriptor: DescriptorBytes,
}

/// A binary descriptor, which all the connections that ask for it share.
#[derive(Debug, Default)]
pub struct DescriptorBytes(pub(crate) Bytes);

impl<const N: usize> From<&'static [u8; N]> for DescriptorBytes {
    fn from(bytes: &'static [u8; N]) -> Self {
        Self(Bytes::from_static(bytes))
    }
}

/// The hashes of one profile.
#[derive(Debug, Default)]
pub struct Hashes {
    pub(crate) root: String,
    pub(crate) modules: BTreeMap<String, String>,
}

/// What the guards need of one route.
#[derive(Debug)]
pub struct RouteTerms {
    pub(crate) id: u32,
    pub(crate) full_name: Cow<'static, str>,
    pub(crate) kind: Kind,
    pub(crate) direction: Direction,
    pub(crate) requires_auth: bool,
    /// Which servers handle it.
    #[cfg_attr(not(feature = "cluster"), allow(dead_code))]
    pub(crate) target: Option<Cow<'static, str>>,
}

impl Hashes {
    /// Makes a profile's hashes from its root hash, and each module's name and hash.
    pub fn new<'a>(root: &str, modules: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let modules = modules.into_iter().map(|(name, hash)| (name.into(), hash.into()));
        Self { root: root.into(), modules: modules.collect() }
    }
}

impl RouteTerms {
    /// The terms of a generated route.
    pub fn of<R: Route>() -> Self {
        Self {
            id: R::ID,
            full_name: R::FULL_NAME.into(),
            kind: R::KIND,
            direction: R::DIRECTION,
            requires_auth: R::REQUIRES_AUTH,
            target: R::TARGET.map(Cow::Borrowed),
        }
    }
}

impl Terms {
    /// Makes the contract that has these terms.
    pub fn seal(mut self) -> Contract {
        self.routes.sort_by_key(|route| route.id);
        Contract(Arc::new(self))
    }

    pub(crate) fn route(&self, id: u32) -> Option<&RouteTerms> {
        static ENTITIES: RouteTerms = RouteTerms {
            id: ENTITY_ROUTE,
            full_name: Cow::Borrowed("entities"),
            kind: Kind::Send,
            direction: Direction::Bidirectional,
            requires_auth: false,
            target: None,
        };
        if id == ENTITY_ROUTE {
            return Some(&ENTITIES);
        }
        self.routes.binary_search_by_key(&id, |route| route.id).ok().map(|at| &self.routes[at])
    }

    /// Whether a client must log in for anything.
    pub(crate) fn requires_login(&self) -> bool {
        self.routes
            .iter()
            .any(|route| route.requires_auth && Role::Client.may_send(route.direction))
    }

    /// Servers compare whole schemas, and clients only what they see.
    pub(crate) fn hashes(&self, remote: Role) -> &Hashes {
        if remote == Role::Link { &self.full } else { &self.client }
    }
}

impl Contract {
    /// The contract of a program that has no generated code. A client, which
    /// has only its own profile, passes that twice.
    #[cfg(feature = "descriptor")]
    pub fn from_descriptors(
        full: &crate::descriptor::Descriptor,
        client: &crate::descriptor::Descriptor,
    ) -> Self {
        let [full_hashes, client_hashes] = [full, client].map(|descriptor| {
            let modules = descriptor.modules.iter().map(|module| (&*module.name, &*module.hash));
            Hashes::new(&descriptor.package.schema_root_hash, modules)
        });
        let routes = full.methods.iter().map(|method| RouteTerms {
            id: method.route_id,
            full_name: method.full_name.clone().into(),
            kind: method.kind,
            direction: method.direction,
            requires_auth: method.requires_auth,
            target: method.target_hint.clone().map(Cow::Owned),
        });
        let terms = Terms {
            package_id: full.package.id.clone(),
            version: full.package.version.clone(),
            client: client_hashes,
            full: full_hashes,
            released: &[],
            routes: routes.collect(),
            client_descriptor: DescriptorBytes(client.to_binary().into()),
        };
        terms.seal()
    }

    /// The hash that this schema's clients present, for [`Policy::also_admit`](super::Policy::also_admit).
    pub fn client_hash(&self) -> &str {
        &self.0.client.root
    }
}
