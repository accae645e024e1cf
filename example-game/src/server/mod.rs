//! Puts the rules on a node, which has the tick, the sessions and the database.

mod handlers;
mod rules;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use xmldef_rt::connection::Policy;
use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::lua::{LuaHost, Script};
use xmldef_rt::node::{Node, NodeBuilder};
use xmldef_rt::tokio::Server;

use crate::Outcome;
use crate::protocol::{self, DESCRIPTOR};
use handlers::Handlers;

/// Runs the game until Ctrl-C or SIGTERM, and then saves it.
pub async fn serve(address: &str, database: &str) -> Outcome {
    let node = game().start(database).await?;
    let address = node.listen(&routes(&node)?, address).await?;
    let running = node.run();
    println!("serving on {address}");
    Ok(running.await?)
}

pub fn game() -> NodeBuilder {
    Node::builder(rules::world(), DESCRIPTOR).on_start(rules::open_meadow).place(rules::send_home)
}

/// The Rust handlers and the Lua ones, as one server.
pub fn routes(node: &Node) -> Outcome<Server> {
    let handlers = Arc::new(Handlers { node: node.clone() });
    let rust = protocol::handlers::login::server(handlers.clone())
        .merge(protocol::handlers::movement::server(handlers.clone()))
        .merge(protocol::handlers::inventory::server(handlers.clone()))
        .merge(protocol::handlers::leaderboard::server(handlers.clone()));

    let host = LuaHost::new(&DescriptorRegistry::from_bytes(DESCRIPTOR)?)?;
    let players = host.lua().create_function(move |_, ()| Ok(handlers.node.peers()))?;
    host.lua().globals().set("players", players)?;
    let chat = Script::text("chat.lua", include_str!("../../scripts/chat.lua"));

    let server = node.server(protocol::handlers::contract(), host.start(&chat, rust)?.router())?;
    Ok(server.policy(Policy::default().share_descriptor()))
}
