//! The `xmldef` program against running servers: TLS, a listener for servers, and `watch`.
#![cfg(feature = "cli")]

use std::fs;
use std::net::SocketAddr;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use xmldef_rt::connection::{Contract, Policy, Secret};
use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::entity::{Audience, EntityId, Gateway, Schema, World};
use xmldef_rt::lua::{LuaHost, Script};
use xmldef_rt::tokio::remote::Remote;
use xmldef_rt::tokio::{Certificate, Router, Server};

const MANIFEST: &str = r#"<protocol-manifest name="game" packageId="game" version="1" codeNamespace="Game">
    <module name="game" path="game.xml"/></protocol-manifest>"#;

const MODULE: &str = r#"<protocol name="game">
    <struct name="Text"><field id="1" name="text" type="string"/></struct>
    <message id="1" name="Login" direction="c2s" request="Text" response="Text"/>
    <message id="2" name="News" direction="s2c" request="Text"/>
    <message id="3" name="Ban" direction="s2s" request="Text"/>
    <component name="Combat">
        <property name="hp" type="uint32" side="cell" visible="all" default="100"/>
        <method name="onHit" side="client"><field id="1" name="damage" type="uint32"/></method>
    </component>
    <entity name="Avatar">
        <volatile position="true" yaw="true"/>
        <slot name="combat" type="Combat"/>
        <property name="name" type="string" side="cell" visible="all"/>
        <property name="gold" type="uint32" side="base" visible="owner" default="5"/>
        <property name="notes" type="string" side="base"/>
    </entity></protocol>"#;

const SECRET: &str = "correct horse battery staple";

/// What a player might type to clear the screen, reverse a line and forge another.
const HOSTILE: &str = "\u{1b}[2J\u{9b}2J\u{202e}\nleft";

/// A folder with the schema, and a runtime for its servers.
struct Game {
    folder: TempDir,
    registry: DescriptorRegistry,
    contract: Contract,
    runtime: Runtime,
}

impl Game {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("manifest.xml"), MANIFEST).unwrap();
        fs::write(folder.path().join("game.xml"), MODULE).unwrap();
        let full = xmldef_build::load(folder.path().join("manifest.xml")).unwrap().descriptor;
        let contract = Contract::from_descriptors(&full, &xmldef_build::client_profile(&full));
        let registry = DescriptorRegistry::new(full).unwrap();
        Self { folder, registry, contract, runtime: Runtime::new().unwrap() }
    }

    /// A server for clients, whose login answers with its request.
    fn server(&self, router: Router) -> Server {
        let script = "return { xmldef = { bindings = { Login = 'login' } },
            login = function(_, request) return request end }";
        let host = LuaHost::new(&self.registry).unwrap();
        let login = host.start(&Script::text("test", script), Router::new()).unwrap().router();
        let server = Server::for_clients(self.contract.clone(), login.merge(router)).unwrap();
        server.policy(Policy::default().share_descriptor())
    }

    fn listen<End: Remote>(&self, server: &Server<End>) -> SocketAddr {
        let listener = self.runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        self.runtime.spawn(server.serve(listener));
        address
    }

    /// The exit status, and standard output followed by standard error.
    fn xmldef(&self, arguments: &str, secret: Option<&str>) -> (i32, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xmldef"));
        command.current_dir(&self.folder).args(arguments.split(' ')).env_remove("XMLDEF_SECRET");
        if let Some(secret) = secret {
            command.env("XMLDEF_SECRET", secret);
        }
        let output = command.output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), text)
    }

    /// Serves a world in which each client sees [`play`], and is then sent away.
    fn serve_world(&self) -> SocketAddr {
        let schema = Schema::from_descriptor(&self.registry, self.contract.client_hash()).unwrap();
        let mut gateway = Gateway::new();
        let address = self.listen(&self.server(gateway.router()).on_connect(gateway.admitter()));
        self.runtime.spawn(async move {
            let mut world = World::new(&schema);
            let town = world.create_space("town").unwrap();
            world.set_space_data(town, "map", "town.glb").unwrap();
            loop {
                for client in gateway.receive(&mut world) {
                    let own = spawn(&mut world, &schema);
                    world.untyped(own).unwrap().give(client);
                    play(&mut world, &schema, &gateway);
                    let peer = gateway.peer(client).unwrap();
                    peer.send_raw(2, &text(HOSTILE)).unwrap();
                    peer.disconnect("bye");
                }
                tick(&mut world, &gateway);
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        });
        address
    }
}

fn text(text: &str) -> Vec<u8> {
    [&[0x0a, text.len() as u8], text.as_bytes()].concat()
}

fn spawn(world: &mut World, schema: &Schema) -> EntityId {
    let id = world.spawn(schema.new_values("Avatar").unwrap()).unwrap();
    let town = world.find_space("town").unwrap();
    world.untyped(id).unwrap().enter_space(town).unwrap();
    id
}

fn tick(world: &mut World, gateway: &Gateway) {
    world.tick();
    gateway.send(world);
}

/// Another avatar enters, moves, is renamed and hit, and leaves.
fn play(world: &mut World, schema: &Schema, gateway: &Gateway) {
    let avatar = schema.entity_type("Avatar").unwrap();
    tick(world, gateway);
    let other = spawn(world, schema);
    tick(world, gateway);
    world.untyped(other).unwrap().move_to([1.5, 0.0, -2.0]);
    tick(world, gateway);
    world.untyped(other).unwrap().set(avatar.property("name").unwrap(), &text(HOSTILE)).unwrap();
    tick(world, gateway);
    let mut entity = world.untyped(other).unwrap();
    entity.set(avatar.property("combat.hp").unwrap(), &[8, 93]).unwrap();
    let on_hit = avatar.method("combat.client.onHit").unwrap();
    entity.call_clients(on_hit, Audience::All, &[8, 7]).unwrap();
    tick(world, gateway);
    world.destroy(other);
    tick(world, gateway);
}

#[test]
fn watch_prints_a_line_for_each_event_and_keeps_text_as_text() {
    let game = Game::new();
    let (status, output) = game.xmldef(&format!("watch {}", game.serve_world()), None);
    let expected = r#"space   "town" {"map":"town.glb"}
entered Avatar #1 (own) at [0.0,0.0,0.0] facing [0.0,0.0,0.0] {"combat.hp":100,"gold":5,"name":""}
entered Avatar #2 at [0.0,0.0,0.0] facing [0.0,0.0,0.0] {"combat.hp":100,"name":""}
moved   Avatar #2 at [1.5,0.0,-2.0] facing [0.0,0.0,0.0]
changed Avatar #2 name "\u001b[2J\u009b2J\u202e\nleft"
changed Avatar #2 combat.hp 93
called  Avatar #2 combat.onHit {"damage":7}
left    Avatar #2
push    News {"text":"\u001b[2J\u009b2J\u202e\nleft"}
closed  "CLOSED: bye"
"#;
    assert_eq!(output, expected);
    assert_eq!(status, 0);
}

#[test]
fn watch_prints_json_for_scripts() {
    let game = Game::new();
    let (status, output) = game.xmldef(&format!("watch ws://{} --json", game.serve_world()), None);
    assert_eq!(status, 0, "{output}");
    let events: Vec<Value> = output.lines().map(|line| line.parse().unwrap()).collect();
    let renamed = json!({"event": "changed", "type": "Avatar", "id": 2, "property": "name", "value": HOSTILE});
    assert_eq!(events[4], renamed);
    assert_eq!(events[8], json!({"event": "push", "route": "News", "value": {"text": HOSTILE}}));
}

#[test]
fn each_command_takes_a_tls_address_and_a_root() {
    let game = Game::new();
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let chain = game.folder.path().join("chain.pem");
    let key = game.folder.path().join("key.pem");
    fs::write(&chain, made.cert.pem()).unwrap();
    fs::write(&key, made.signing_key.serialize_pem()).unwrap();
    let certificate = Certificate::from_pem_files(chain, key).unwrap();
    let address = game.listen(&game.server(Router::new()).tls(certificate));

    let login = r#"Login {"text":"ann"}"#;
    for (arguments, expected_status, expected) in [
        (format!("call tls://{address} {login} --root chain.pem"), 0, r#"{"text":"ann"}"#),
        (format!("check wss://{address} --root chain.pem"), 0, "game 1 is fine"),
        (
            format!("watch wss://{address} --root chain.pem --call {login} --seconds 0"),
            0,
            r#"reply   Login {"text":"ann"}"#,
        ),
        (format!("check tls://{address}"), 1, "the system's"),
        (format!("check {address}"), 1, "this server needs TLS"),
        (format!("check tls://{address} --root key.pem"), 1, "`key.pem`: it has no certificate"),
        (format!("call {address} {login} --root chain.pem"), 2, "is not encrypted"),
    ] {
        let (status, output) = game.xmldef(&arguments, None);
        assert!(status == expected_status && output.contains(expected), "{arguments}: {output}");
    }
}

#[test]
fn call_reaches_a_listener_for_servers_with_its_secret() {
    let game = Game::new();
    let (sender, bans) = std::sync::mpsc::channel();
    let router = Router::new().on_raw(3, move |body| {
        sender.send(body.to_vec()).unwrap();
        Ok(())
    });
    let server = Server::for_servers(game.contract.clone(), router).unwrap();
    let address = game.listen(&server.secret(Secret::new(SECRET).unwrap()));
    fs::write(game.folder.path().join("secret.txt"), format!("{SECRET}\r\n")).unwrap();

    let call = format!(r#"call {address} Ban {{"text":"ann"}} --schema manifest.xml"#);
    for (arguments, secret, cause) in [
        (&call, None, "needs their secret"),
        (&call, Some("correct horse battery stable"), "the secret is wrong"),
        (&call, Some(""), "XMLDEF_SECRET: a secret needs at least 16 bytes"),
        (&format!("call {address} Ban {{}}"), Some(SECRET), "--schema"),
    ] {
        let (status, output) = game.xmldef(arguments, secret);
        assert!(status == 1 && output.contains(cause), "{output}");
    }
    assert!(bans.try_recv().is_err());
    for (arguments, secret) in
        [(&call, Some(SECRET)), (&format!("{call} --secret-file secret.txt"), None)]
    {
        assert_eq!(game.xmldef(arguments, secret), (0, String::new()));
        assert_eq!(bans.recv_timeout(Duration::from_secs(30)).unwrap(), text("ann"));
    }
}
