//! A game whose rules are Lua that a test sends, and which has a route of each sort.

use std::fs;
use std::future::pending;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use protocol::entities::avatar::{self, Avatar};
pub use protocol::entities::crab::Crab;
pub use protocol::port::{Number, Refusal, Text};
pub use protocol::routes;

use crate::cluster::{Cluster, TestCluster};
use crate::connection::{Contract, Failure};
use crate::descriptor::Descriptor;
use crate::dynamic::DescriptorRegistry;
use crate::entity::{Ref, Schema, World};
use crate::lua::{LuaLimits, Scripts};
use crate::node::{self, Node, NodeBuilder, TestClient};
use crate::tokio::remote::{self, Link};
use crate::tokio::{ItemSender, Peer, Router, Server};

pub mod protocol {
    xmldef_macros::include_xmldef!("src/cluster/tests/harbour/manifest.xml");
}

/// A request with this number is never answered.
pub const HANG: u32 = 999;

const SCRIPTS: [(&str, &str); 7] = [
    (
        "common/run.lua",
        "return function(subject, request)
            local chunk = assert(load('local self = ...; local peer = self; ' .. request.text))
            local _, value, reason = pcall(chunk, subject)
            return { text = tostring(value) .. (reason and ' ' .. tostring(reason) or '') }
        end",
    ),
    (
        "main.lua",
        "local function fill(space)
            xmldef.create('Crab', { isle = xmldef.space_name(space) }, { space = space })
        end
        return {
            singletons = { 'Bank' },
            spaces = { north = fill, south = fill },
            place = function(avatar) avatar:enter_space(xmldef.find_space('north')) end,
        }",
    ),
    (
        "handlers.lua",
        "return { xmldef = { bindings = { ['Script.run'] = 'run' } }, run = require('run') }",
    ),
    ("base/Account.lua", "return { run = require('run') }"),
    (
        "base/Avatar.lua",
        "return {
            run = require('run'),
            hear = function(self, heard) table.insert(self.heard, heard.number) end,
        }",
    ),
    (
        "base/components/Combat.lua",
        "return { heal = function(self) self.hp = self.hp + 1; return { number = self.hp } end }",
    ),
    (
        "base/Bank.lua",
        "return { count = function(self)
            self.deposits = self.deposits + 1
            return { number = self.deposits }
        end }",
    ),
];

/// The game's schema, with some of its text replaced.
pub fn descriptor_with(edits: &[(&str, &str)]) -> Descriptor {
    let mut module = include_str!("port.xml").to_owned();
    for (old, new) in edits {
        assert!(module.contains(old), "{old}");
        module = module.replacen(old, new, 1);
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("manifest.xml"), include_str!("manifest.xml")).unwrap();
    fs::write(folder.path().join("port.xml"), module).unwrap();
    xmldef_build::load(folder.path().join("manifest.xml")).unwrap().descriptor
}

/// One version of the game.
pub struct Release {
    schema: Option<Schema>,
    descriptor: &'static [u8],
    pub contract: Contract,
    /// The script of the base part of `Avatar`, if it is another.
    pub avatar_script: Option<&'static str>,
}

impl Release {
    pub fn first() -> Self {
        let contract = protocol::handlers::contract();
        Self { schema: None, descriptor: protocol::DESCRIPTOR, contract, avatar_script: None }
    }

    pub fn with(edits: &[(&str, &str)]) -> Self {
        let full = descriptor_with(edits);
        let contract = Contract::from_descriptors(&full, &xmldef_build::client_profile(&full));
        let descriptor = full.to_binary().leak();
        let registry = DescriptorRegistry::new(full).unwrap();
        let schema = Schema::from_descriptor(&registry, contract.client_hash()).unwrap();
        Self { schema: Some(schema), descriptor, contract, avatar_script: None }
    }

    pub fn builder(&self) -> NodeBuilder {
        let world = World::new(self.schema.as_ref().unwrap_or(&protocol::entities::SCHEMA));
        let texts = SCRIPTS.map(|(name, text)| match self.avatar_script {
            Some(other) if name == "base/Avatar.lua" => (name, other),
            _ => (name, text),
        });
        let limits = LuaLimits { max_turn_time: Duration::from_secs(10), ..LuaLimits::default() };
        Node::builder(world, self.descriptor).scripts(Scripts::texts(texts).limits(limits))
    }
}

/// What the handlers of all nodes have done.
#[derive(Default)]
pub struct Log {
    pub hanging: AtomicU32,
    pub items: AtomicU32,
    pub notes: Mutex<Vec<(u32, String)>>,
}

struct Hanging(Arc<Log>);

impl Drop for Hanging {
    fn drop(&mut self) {
        self.0.hanging.fetch_sub(1, Ordering::Relaxed);
    }
}

async fn hang_if_asked(log: Arc<Log>, request: &Number) {
    if request.number == HANG {
        log.hanging.fetch_add(1, Ordering::Relaxed);
        let _hanging = Hanging(log);
        pending::<()>().await;
    }
}

async fn count<E>(
    log: Arc<Log>,
    up_to: Number,
    items: ItemSender<Number>,
) -> Result<(), Failure<E>> {
    for number in 0..up_to.number {
        items.send(&Number { number }).await?;
        log.items.fetch_add(1, Ordering::Relaxed);
    }
    Ok(())
}

pub fn client_router(node: &Node, index: u32, log: &Arc<Log>) -> Router {
    let for_guests = node.clone();
    let for_payments = node.clone();
    let for_echoes = log.clone();
    let for_counts = log.clone();
    Router::new()
        .on_call(routes::GuestEnter, move |peer: Peer, name: Text| {
            let node = for_guests.clone();
            async move {
                let mut guest = Avatar::default();
                guest.cell.name = name.text.clone();
                node.attach_guest(&peer, |world| world.create(guest)).await?;
                Ok(name)
            }
        })
        .on_call(routes::EchoCall, move |_, request: Number| {
            let log = for_echoes.clone();
            async move {
                hang_if_asked(log, &request).await;
                if request.number == 0 {
                    Err(Failure::Declared(Refusal::Zero))
                } else {
                    Ok(request)
                }
            }
        })
        .on_stream(routes::EchoCount, move |_, up_to, items| {
            count(for_counts.clone(), up_to, items)
        })
        .on_call(routes::ShopFind, move |peer: Peer, name: Text| async move {
            if !name.text.is_empty() {
                peer.authenticate(name.text);
            }
            Ok(Number { number: index })
        })
        .on_call(routes::ShopPay, move |peer: Peer, price: Number| {
            let node = for_payments.clone();
            let pay = move |world: &mut World, avatar: Ref<Avatar>| -> node::Result<Number> {
                let mut avatar = world.base(avatar).unwrap();
                avatar.set_gold(avatar.gold - price.number);
                Ok(Number { number: avatar.gold })
            };
            async move { Ok(node.with_entity(&peer, pay).await?) }
        })
}

pub fn link_server(contract: Contract, index: u32, log: &Arc<Log>) -> Server<Link> {
    let for_finds = log.clone();
    let for_counts = log.clone();
    let for_notes = log.clone();
    let router = Router::<Link>::new()
        .on_call(routes::AdminFind, move |_, request: Number| {
            let log = for_finds.clone();
            async move {
                hang_if_asked(log, &request).await;
                Ok(Number { number: index })
            }
        })
        .on_stream(routes::AdminCount, move |_, up_to, items| {
            count(for_counts.clone(), up_to, items)
        })
        .on_send(routes::AdminNote, move |_, note: Text| {
            for_notes.notes.lock().unwrap().push((index, note.text));
            async {}
        });
    Server::for_servers(contract, router).unwrap()
}

pub fn text(text: &str) -> Text {
    Text { text: text.into() }
}

pub fn number(number: u32) -> Number {
    Number { number }
}

pub struct Player {
    pub client: TestClient,
    /// The pushes that it has had.
    news: Arc<Mutex<Vec<String>>>,
}

impl Player {
    pub fn peer(&self) -> &Peer<remote::Server> {
        self.client.peer()
    }

    pub fn news(&self) -> Vec<String> {
        self.news.lock().unwrap().clone()
    }

    pub fn crabs(&self) -> Vec<String> {
        self.client.all::<Crab>().map(|crab| crab.isle.clone()).collect()
    }
}

pub struct Harbour {
    pub cluster: TestCluster,
    pub servers: Vec<Server>,
    pub log: Arc<Log>,
}

impl Harbour {
    pub async fn empty() -> Self {
        let cluster = TestCluster::start(0, || Release::first().builder()).await.unwrap();
        Self { cluster, servers: Vec::new(), log: Arc::default() }
    }

    /// The northern isle is on node 0, the southern on node 1, and node 2 has no world.
    pub async fn start() -> Self {
        let mut harbour = Self::empty().await;
        let release = Release::first();
        harbour.add(&release, |node| node).await.unwrap();
        harbour.add(&release, |node| node).await.unwrap();
        harbour.add(&release, Cluster::without_world).await.unwrap();
        harbour.cluster.move_space("south", 1).await;
        harbour
    }

    pub async fn add_shop(&mut self) -> usize {
        self.add(&Release::first(), |node| node.without_world().serve("shop")).await.unwrap()
    }

    pub async fn add(
        &mut self,
        release: &Release,
        set_up: impl FnOnce(Cluster) -> Cluster,
    ) -> node::Result<usize> {
        // A short lease makes a failover few ticks.
        let set_up = |node: Cluster| set_up(node.lease(Duration::from_secs(2)));
        let index = Box::pin(self.cluster.add(release.builder(), set_up)).await?;
        let node = self.cluster[index].node();
        let router = client_router(&node, index as u32, &self.log);
        self.servers.push(node.server(release.contract.clone(), router)?);
        node.serve_servers(&link_server(release.contract.clone(), index as u32, &self.log));
        self.cluster.settle().await;
        Ok(index)
    }

    pub async fn connect(&mut self, gateway: usize) -> Player {
        let news: Arc<Mutex<Vec<String>>> = Arc::default();
        let heard = news.clone();
        let pushes = Router::<remote::Server>::new()
            .on_send(routes::NewsFlash, move |_, flash: Text| {
                heard.lock().unwrap().push(flash.text);
                async {}
            })
            .on_call(
                routes::ClientAsk,
                |_, asked: Number| async move { Ok(number(asked.number + 1)) },
            )
            .on_stream(routes::ClientCount, |_, up_to, items| count(Arc::default(), up_to, items));
        let connecting =
            self.cluster[gateway].connect_with(&self.servers[gateway], pushes, |client| client);
        Player { client: connecting.await.unwrap(), news }
    }

    pub async fn log_in(&mut self, gateway: usize, name: &str) -> Player {
        let mut player = self.connect(gateway).await;
        self.handle(
            &player,
            &format!("xmldef.attach(peer, 'Avatar', {{ name = '{name}' }}, {{}})"),
        )
        .await;
        self.sync(&mut player).await;
        player
    }

    /// Runs Lua in a handler, where it has `peer`. Gives what that returns or raises.
    pub async fn handle(&mut self, player: &Player, code: &str) -> String {
        let call = player.peer().call::<routes::ScriptRun>(&text(code));
        self.cluster.until(call).await.unwrap().text
    }

    /// Runs Lua in a method of the player's avatar, which is `self`.
    pub async fn run(&mut self, player: &mut Player, code: &str) -> String {
        let ask = player.client.ask::<Avatar, _>(avatar::base::Run(text(code)));
        self.cluster.until(ask).await.unwrap().text
    }

    pub async fn sync(&mut self, player: &mut Player) {
        self.cluster.settle().await;
        self.cluster.until(player.client.sync()).await;
    }

    pub async fn travel(&mut self, player: &mut Player, isle: &str) {
        self.run(player, &format!("self:enter_space(xmldef.find_space('{isle}'))")).await;
        self.sync(player).await;
    }

    pub async fn node_of(&mut self, player: &Player) -> Option<usize> {
        self.cluster.node_of(player.client.me::<Avatar>().id()).await
    }

    pub async fn wait_until(&mut self, is_done: impl Fn(&Log) -> bool) {
        let log = self.log.clone();
        let check = |_: &mut std::task::Context<'_>| {
            if is_done(&log) { std::task::Poll::Ready(()) } else { std::task::Poll::Pending }
        };
        self.cluster.until(std::future::poll_fn(check)).await;
    }
}
