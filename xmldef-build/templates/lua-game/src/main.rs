//! Runs the game, which is the XML in `protocol/` and the Lua in `scripts/`.

mod protocol {
    xmldef_macros::include_xmldef!("protocol/manifest.xml");
}

use xmldef_rt::connection::Policy;
use xmldef_rt::entity::World;
use xmldef_rt::lua::Scripts;
use xmldef_rt::node::{self, Node};
use xmldef_rt::tokio::Router;

#[tokio::main]
async fn main() -> node::Result {
    tracing_subscriber::fmt::init();
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:7777".into());
    let scripts = Scripts::folder("scripts").watch(cfg!(debug_assertions));
    let game = Node::builder(World::new(&protocol::entities::SCHEMA), protocol::DESCRIPTOR);
    let node = game.scripts(scripts).start("sqlite:game.sqlite").await?;
    let server = node.server(protocol::handlers::contract(), Router::new())?;
    // `xmldef watch` and `xmldef call` ask for the part of the schema that clients see.
    let server = server.policy(Policy::default().share_descriptor());
    println!("listening on {}", node.listen(&server, &address).await?);
    node.run().await
}
