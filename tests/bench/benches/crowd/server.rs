//! The game: default settings, two threads, and a world behind a lock.

use std::collections::HashMap;
use std::future::pending;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{io, mem};

use tokio::net::TcpListener;
use xmldef_rt::connection::Policy;
use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::entity::{Gateway, Pose, SpaceId, World};
use xmldef_rt::lua::{LuaHost, Script};
use xmldef_rt::tokio::{Peer, Router, Server, broadcast};

use crate::schema::entities::SCHEMA;
use crate::schema::entities::player::{self, Player, cell, client};
use crate::schema::square::Blob;
use crate::schema::{DESCRIPTOR, handlers, routes};
use crate::{ROOM, TICK, percentile};

const SCRIPT: &str = r#"
local M = { xmldef = { bindings = { ["Script.spin"] = "spin", ["Script.doze"] = "doze" } } }
function M.spin(_, request)
    while request.value == 1 do end
    return request
end
function M.doze(_, crate)
    xmldef.sleep(50)
    return { value = #crate.items }
end
return M
"#;

struct Game {
    world: World,
    gateway: Gateway,
    rooms: HashMap<u32, Vec<Peer>>,
    room_of: HashMap<u64, u32>,
    ticks: Vec<Duration>,
}

struct Rules;

impl player::CellBehaviour for Rules {
    fn link_lost(&mut self, this: &mut player::Cell<'_>) {
        this.destroy();
    }

    fn step(&mut self, this: &mut player::Cell<'_>, step: cell::Step) {
        this.set_steps(step.arg0);
        this.move_to([(step.arg0 % 50) as f32, 0.0, 0.0]);
    }

    fn say(&mut self, this: &mut player::Cell<'_>, say: cell::Say) {
        this.all_clients().call(client::OnSaid { arg0: say.arg0 });
    }

    fn paint(&mut self, this: &mut player::Cell<'_>, paint: cell::Paint) {
        this.set_banner(paint.arg0);
    }

    fn split(&mut self, this: &mut player::Cell<'_>, _: cell::Split) {
        this.cell().call(cell::Split {});
        this.cell().call(cell::Split {});
    }

    fn sort(&mut self, this: &mut player::Cell<'_>, sort: cell::Sort) {
        this.set_steps(sort.arg0.len() as u32);
    }

    fn sell(&mut self, _: &mut player::Cell<'_>, _: cell::Sell) {}
    fn fail(&mut self, _: &mut player::Cell<'_>, _: cell::Fail) {}
    fn quit(&mut self, _: &mut player::Cell<'_>, _: cell::Quit) {}
}

impl Game {
    fn tick(&mut self) {
        let start = Instant::now();
        for client in self.gateway.receive(&mut self.world) {
            let player = self.world.create(Player { pose: Pose::default(), ..Player::default() });
            self.world.enter_space(player, SpaceId(self.room_of[&client.0]));
            self.world.give(player, client);
        }
        self.world.tick();
        self.gateway.send(&mut self.world);
        self.ticks.push(start.elapsed());
    }
}

/// Prints its addresses, measures between two lines of input, and then prints its figures.
pub fn run() {
    let mut world = World::new(&SCHEMA);
    world.cell_behaviour::<Player>(|| Box::new(Rules));
    let game = Game {
        world,
        gateway: Gateway::new(),
        rooms: HashMap::new(),
        room_of: HashMap::new(),
        ticks: Vec::new(),
    };
    let game = Arc::new(Mutex::new(game));
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let runtime = runtime.unwrap();
    runtime.block_on(start(game.clone()));

    let mut lines = io::stdin().lines();
    lines.next();
    game.lock().unwrap().ticks.clear();
    lines.next();
    let ticks = mem::take(&mut game.lock().unwrap().ticks);
    println!("{}\n{}\n{}", percentile(ticks.clone(), 50), percentile(ticks, 99), peak_mebibytes());
    // The players may have calls in flight, so it serves until it is killed.
    loop {
        std::thread::park();
    }
}

async fn start(game: Arc<Mutex<Game>>) {
    let host = LuaHost::new(&DescriptorRegistry::from_bytes(DESCRIPTOR).unwrap()).unwrap();
    let router = host.start(&Script::text("plaza.lua", SCRIPT), router(&game)).unwrap().router();
    let server = Server::for_clients(handlers::contract(), router).unwrap();
    let server = server.policy(Policy::default().share_descriptor());
    let tcp = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let websocket = TcpListener::bind("127.0.0.1:0").await.unwrap();
    println!("{}\n{}", tcp.local_addr().unwrap(), websocket.local_addr().unwrap());
    tokio::spawn(server.serve_tcp(tcp));
    tokio::spawn(server.serve_websocket(websocket));
    tokio::spawn(async move {
        let mut ticks = tokio::time::interval(TICK);
        loop {
            ticks.tick().await;
            game.lock().unwrap().tick();
        }
    });
}

fn router(game: &Arc<Mutex<Game>>) -> Router {
    let entities = game.lock().unwrap().gateway.router();
    let for_login = game.clone();
    let for_shout = game.clone();
    entities
        .on_call(routes::SquareLogin, move |peer, number| {
            let mut game = for_login.lock().unwrap();
            game.room_of.insert(peer.id(), number.value / ROOM);
            game.rooms.entry(number.value / ROOM).or_default().push(peer.clone());
            game.gateway.admitter()(peer);
            async move { Ok(number) }
        })
        .on_send(routes::SquareShout, move |peer, shout| {
            let game = for_shout.lock().unwrap();
            broadcast::<routes::SquareNews, _>(&game.rooms[&game.room_of[&peer.id()]], &shout);
            async {}
        })
        .on_call(routes::SquareStore, |_, stored| async move {
            pending::<()>().await;
            Ok(crate::schema::square::Number { value: stored.items.len() as u32 })
        })
        .on_stream(routes::SquareDownload, |_, size, items| async move {
            loop {
                items.send(&Blob { data: vec![1; size.value as usize] }).await?;
            }
        })
        .on_call(routes::SquareWork, |_, request| async move { Ok(request) })
        .on_call(routes::SquareBuy, |_, request| async move { Ok(request) })
        .on_call(routes::SquareFetch, |_, _| async { Ok(Blob::default()) })
        .on_send(routes::SquareNote, |_, _| async {})
}

fn peak_mebibytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
}
