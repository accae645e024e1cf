//! Puts the rules on a node, which has the tick, the sessions and the database.

mod handlers;
mod page;
mod rules;
mod serving;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use xmldef_rt::connection::Policy;
use xmldef_rt::lua::Scripts;
use xmldef_rt::node::{Node, NodeBuilder};
use xmldef_rt::tokio::Server;

use crate::Outcome;
use crate::protocol::{self, DESCRIPTOR};
use handlers::Handlers;
pub use serving::{Options, serve};

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts");

pub fn game() -> NodeBuilder {
    let scripts = Scripts::folder(SCRIPTS).watch(cfg!(debug_assertions));
    Node::builder(rules::world(), DESCRIPTOR)
        .scripts(scripts)
        .space(rules::MEADOW, rules::add_lair)
        .place(rules::send_home)
}

/// The Rust handlers, to which the node adds those of `handlers.lua`.
pub fn routes(node: &Node) -> Outcome<Server> {
    let handlers = Arc::new(Handlers { node: node.clone() });
    let rust = protocol::handlers::login::server(handlers.clone())
        .merge(protocol::handlers::movement::server(handlers.clone()))
        .merge(protocol::handlers::inventory::server(handlers.clone()))
        .merge(protocol::handlers::leaderboard::server(handlers));

    let server = node.server(protocol::handlers::contract(), rust)?;
    Ok(server.policy(Policy::default().share_descriptor()))
}
