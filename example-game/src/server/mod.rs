//! Wires the Rust and Lua handlers behind one server.

mod world;

use std::sync::Arc;

use xmldef_rt::connection::Policy;
use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::lua::{LuaHost, Script};
use xmldef_rt::tokio::Server;

use crate::Outcome;
use crate::protocol::{DESCRIPTOR, handlers};
use world::World;

pub fn new() -> Outcome<Server> {
    let world = Arc::new(World::default());
    let rust = handlers::login::server(world.clone())
        .merge(handlers::movement::server(world.clone()))
        .merge(handlers::inventory::server(world.clone()));

    let host = LuaHost::new(&DescriptorRegistry::from_bytes(DESCRIPTOR)?)?;
    let shared = world.clone();
    let players = host.lua().create_function(move |_, ()| Ok(shared.peers()))?;
    host.lua().globals().set("players", players)?;
    let chat = Script::text("chat.lua", include_str!("../../scripts/chat.lua"));

    Ok(Server::for_clients(handlers::contract(), host.start(&chat, rust)?.router())?
        .policy(Policy::default().share_descriptor())
        .on_disconnect(move |peer, _| world.leave(&peer)))
}
