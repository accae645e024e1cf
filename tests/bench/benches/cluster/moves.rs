//! What a client sees when its entity moves to another node, and when that node dies.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};
use xmldef_rt::entity::{Replicas, Uplink};
use xmldef_rt::node::Node;
use xmldef_rt::tokio::{Client, Peer, Router, Server, remote};

use crate::game::{self, SPACES};
use crate::rig::{PATIENCE, Rig};
use crate::schema::entities::SCHEMA;
use crate::schema::entities::avatar::{Avatar, Property, cell::Travel};
use crate::schema::entities::beacon::Beacon;
use crate::schema::provinces::Nothing;
use crate::schema::{handlers, routes};
use crate::{Outcome, Sizes};

pub struct Figures {
    /// In seconds.
    pub moves: Vec<f64>,
    pub failover: Duration,
}

struct Player {
    server: Peer<remote::Server>,
    uplink: Uplink,
    replicas: Replicas,
}

pub async fn measure(sizes: Sizes) -> Outcome<Figures> {
    let rig = Rig::start(sizes)?;
    let [east, west] = rig.two_nodes().await?;
    let _ = server_of(&east.node)?;
    let _ = server_of(&west.node)?;
    let gateway = rig.gateway().await?;
    let node = gateway.node.clone();
    let listen = async move { Ok(node.listen(&server_of(&node)?, "127.0.0.1:0").await?) };
    let address = gateway.thread.run(listen).await?;
    let mut player = Player::log_in(&address.to_string()).await?;

    let mut moves = Vec::new();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..sizes.moves / 2 {
        for (space, host) in [(SPACES[1], &west), (SPACES[0], &east)] {
            // So that the moves meet each phase of the ticks.
            sleep(Duration::from_millis(rng.u64(..50))).await;
            let avatar = player.replicas.own::<Avatar>().ok_or("the avatar is gone")?;
            let id = avatar.id();
            avatar.call(Travel { space: space.into() });
            player.until(|replicas| is_in(replicas, space) && has_beacon(replicas)).await?;
            moves.push(game::seconds_since(rig.probe.set_out_at.load(Relaxed)));
            if !host.node.read(move |world| world.is_here(id)).await? {
                return Err("the avatar has not changed its node".into());
            }
        }
    }

    let own_id = |replicas: &Replicas| replicas.own::<Avatar>().map(|avatar| avatar.id());
    let earlier = own_id(&player.replicas);
    let start = Instant::now();
    drop(east.thread);
    player.until(|replicas| own_id(replicas).is_some_and(|id| Some(id) != earlier)).await?;
    Ok(Figures { moves, failover: start.elapsed() })
}

fn is_in(replicas: &Replicas, name: &str) -> bool {
    replicas.own::<Avatar>().is_some() && replicas.space().is_some_and(|space| space.name() == name)
}

/// The stand-in for a space on the old node has none.
fn has_beacon(replicas: &Replicas) -> bool {
    replicas.all::<Beacon>().next().is_some()
}

fn server_of(node: &Node) -> Outcome<Server> {
    let for_logins = node.clone();
    let router = Router::new().on_call(routes::ProvincesLogin, move |peer, nothing| {
        let node = for_logins.clone();
        async move {
            node.attach_or_create(&peer, Property::Name("ann".into()), Avatar::default()).await?;
            Ok(nothing)
        }
    });
    Ok(node.server(handlers::contract(), router)?)
}

impl Player {
    async fn log_in(address: &str) -> Outcome<Self> {
        let uplink = Uplink::new();
        let server =
            Client::new(handlers::contract(), uplink.router()).connect_tcp(address).await?;
        server.call::<routes::ProvincesLogin>(&Nothing::default()).await?;
        let mut player = Self { server, uplink, replicas: Replicas::new(&SCHEMA) };
        player.until(|replicas| is_in(replicas, SPACES[0]) && has_beacon(replicas)).await?;
        Ok(player)
    }

    async fn until(&mut self, is_reached: impl Fn(&Replicas) -> bool) -> Outcome {
        loop {
            self.uplink.exchange(&mut self.replicas, &self.server)?;
            if is_reached(&self.replicas) {
                return Ok(());
            }
            timeout(PATIENCE, self.uplink.arrival()).await?;
        }
    }
}
