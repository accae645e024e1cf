//! Wires the Rust handlers, the Lua handlers and the world behind one socket.

mod game;
mod handlers;
mod rules;

use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use xmldef_rt::connection::Policy;
use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::lua::{LuaHost, Script};
use xmldef_rt::store::Store;
use xmldef_rt::tokio::{Server, Stats};

use crate::protocol::{self, DESCRIPTOR};
use crate::{Outcome, TICK};
use game::Game;

const GRACE: Duration = Duration::from_secs(3);

pub struct Running {
    pub address: String,
    server: Server,
    game: Arc<Game>,
}

impl Running {
    pub async fn start(address: &str, database: &str) -> Outcome<Self> {
        let store = Store::open(database, DESCRIPTOR).await;
        let game = Arc::new(Game::new(
            store.map_err(|error| format!("cannot open the database: {error}"))?,
        ));
        let server = server(&game)?;
        let listener = TcpListener::bind(address).await;
        let listener = listener.map_err(|error| format!("cannot listen on {address}: {error}"))?;
        let address = listener.local_addr()?.to_string();
        tokio::spawn(server.serve_tcp(listener));

        tokio::spawn(run(game.clone()));
        println!("serving on {address}");
        Ok(Self { address, server, game })
    }

    pub async fn stop(self) -> Outcome<Stats> {
        self.server.shutdown(GRACE).await;
        self.game.state().tick();
        self.game.state().save();
        self.game.store.flush().await?;
        Ok(self.server.stats())
    }
}

/// The game loop. Between ticks it runs each call as it arrives, so the route behind one need not wait.
async fn run(game: Arc<Game>) {
    let mut ticks = tokio::time::interval(TICK);
    loop {
        let arrival = game.state().gateway.arrival();
        tokio::select! {
            _ = ticks.tick() => game.state().tick(),
            () = arrival => game.state().receive(),
        }
    }
}

fn server(game: &Arc<Game>) -> Outcome<Server> {
    let rust = protocol::handlers::login::server(game.clone())
        .merge(protocol::handlers::movement::server(game.clone()))
        .merge(protocol::handlers::inventory::server(game.clone()))
        .merge(game.state().gateway.router());

    let host = LuaHost::new(&DescriptorRegistry::from_bytes(DESCRIPTOR)?)?;
    let shared = game.clone();
    let players = host.lua().create_function(move |_, ()| Ok(shared.state().peers()))?;
    host.lua().globals().set("players", players)?;
    let chat = Script::text("chat.lua", include_str!("../../scripts/chat.lua"));

    let router = host.start(&chat, rust)?.router();
    Ok(Server::for_clients(protocol::handlers::contract(), router)?
        .policy(Policy::default().share_descriptor()))
}
