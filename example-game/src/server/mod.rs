//! Puts the rules on a node, which has the tick, the sessions and the database.

mod handlers;
mod page;
mod rules;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use tokio::sync::Notify;
use xmldef_rt::connection::Policy;
use xmldef_rt::lua::Scripts;
use xmldef_rt::node::{Node, NodeBuilder};
use xmldef_rt::tokio::Server;

use crate::Outcome;
use crate::protocol::{self, DESCRIPTOR};
use handlers::Handlers;

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts");

/// Runs the game until Ctrl-C or SIGTERM, and then saves it.
pub async fn serve(address: &str, database: &str, has_companions: bool) -> Outcome {
    let node = game().start(database).await?;
    let page_opened = Arc::new(Notify::new());
    let server = page::add_to(routes(&node)?, page_opened.clone());
    let address = node.listen(&server, address).await?;
    if has_companions {
        tokio::spawn(page::keep_company(address, page_opened));
    }
    let running = node.run();
    // One write, so that a script may close the pipe after the first line.
    let banner = format!("serving on {address}\nplay at http://{}/\n", page::local(address));
    print!("{banner}");
    Ok(running.await?)
}

pub fn game() -> NodeBuilder {
    let scripts = Scripts::folder(SCRIPTS).watch(cfg!(debug_assertions));
    Node::builder(rules::world(), DESCRIPTOR)
        .scripts(scripts)
        .on_start(rules::open_meadow)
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
