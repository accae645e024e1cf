//! What a handler can do.

use std::sync::Arc;

use tokio::sync::{Semaphore, mpsc};
use xmldef_rt::Message;
use xmldef_rt::connection::{Code, Failure};
use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::lua::{LuaHost, Script};
use xmldef_rt::tokio::{Client, Router, Server};
use xmldef_tests::net::arena::{Denied, Number};
use xmldef_tests::net::{handlers, routes};

use super::{Log, arena_script, host, serve};
use crate::connection::{code, echo, join, pipe, text};
use crate::support::Schema;
use crate::support::random::Messages;

#[tokio::test]
async fn it_replies_fails_and_authenticates_beside_rust() {
    let script = arena_script(
        "M.xmldef.bindings['Arena.whoami'] = nil
        function M.login(peer, name)
            if name.text == 'cheat' then return nil, 'Banned' end
            peer:authenticate(name.text)
            return { text = peer:version() }
        end",
    );
    let rust = <Router>::new()
        .on_call(routes::ArenaWhoami, |peer, _| async move { Ok(text(&peer.identity().unwrap())) });
    let router = host().start(&script, rust).unwrap().router();
    let peer = join(&Server::for_clients(handlers::contract(), router).unwrap()).await;

    assert_eq!(
        peer.call::<routes::ArenaLogin>(&text("cheat")).await,
        Err(Failure::Declared(Denied::Banned))
    );
    assert_eq!(
        peer.call::<routes::ArenaWhoami>(&text("")).await.map_err(code),
        Err(Code::UNAUTHENTICATED)
    );
    assert_eq!(peer.call::<routes::ArenaLogin>(&text("ann")).await, Ok(text("1.0.0")));
    assert_eq!(peer.call::<routes::ArenaWhoami>(&text("")).await, Ok(text("ann")));
    assert_eq!(echo(&peer, "thirteen long").await, Err(Code::INVALID_REQUEST));
}

#[tokio::test]
async fn it_pushes_broadcasts_calls_back_and_streams() {
    let (_, server) = serve(
        host(),
        "function M.note(peer, note)
            assert(peer:send('Arena.note', { text = 'one' }))
            assert(xmldef.broadcast({ [peer:id()] = peer }, 4, { text = 'all' }) == 1)
            peer:send('Arena.note', assert(peer:call('Arena.echo', note)))
        end
        function M.count(_, up_to, items)
            for value = 1, up_to.value do items:send({ value = value }) end
            return nil, 'Banned'
        end",
    );
    let (sender, mut notes) = mpsc::unbounded_channel();
    let router = Router::new()
        .on_send(routes::ArenaNote, move |_, note| {
            sender.send(note.text).unwrap();
            async {}
        })
        .on_call(routes::ArenaEcho, |_, asked| async move { Ok(text(&asked.text.to_uppercase())) });
    let peer = Client::new(handlers::contract(), router).connect(pipe(&server)).await.unwrap();
    peer.send::<routes::ArenaNote>(&text("back")).unwrap();
    for expected in ["one", "all", "BACK"] {
        assert_eq!(notes.recv().await.unwrap(), expected);
    }

    let mut items = peer.stream::<routes::ArenaCount>(&Number { value: 300 });
    for value in 1..=300 {
        assert_eq!(items.next().await, Ok(Some(Number { value })));
    }
    assert_eq!(items.next().await, Err(Failure::Declared(Denied::Banned)));
}

#[tokio::test]
async fn one_that_waits_blocks_nobody_and_outlives_a_reload() {
    let host = host();
    let gate = Arc::new(Semaphore::new(0));
    let shared = gate.clone();
    let wait =
        host.lua().create_async_function(move |_, ()| {
            let gate = shared.clone();
            async move {
                gate.acquire().await.map(|permit| permit.forget()).map_err(mlua::Error::external)
            }
        });
    host.lua().globals().set("wait", wait.unwrap()).unwrap();
    let version = |version: &str| {
        format!(
            "version = '{version}'
            function M.echo(_, request)
                xmldef.state.calls = (xmldef.state.calls or 0) + 1
                if request.text == 'wait' then wait() end
                return {{ text = version .. xmldef.state.calls }}
            end"
        )
    };
    let (handlers, server) = serve(host, &version("old"));
    let peer = join(&server).await;
    let waiting = peer.call::<routes::ArenaEcho>(&text("wait"));
    assert_eq!(echo(&peer, "").await.unwrap(), "old2");

    assert!(handlers.reload(&arena_script(&(version("bad") + " M.blob = nil"))).is_err());
    assert_eq!(echo(&peer, "").await.unwrap(), "old3");
    handlers.reload(&arena_script(&version("new"))).unwrap();
    assert_eq!(echo(&peer, "").await.unwrap(), "new4");
    gate.add_permits(1);
    assert_eq!(waiting.await, Ok(text("old4")));
}

#[tokio::test]
async fn a_cancelled_one_closes_its_variables() {
    let (_, server) = serve(
        host(),
        "local state = 'idle'
        function M.login()
            local _ <close> = setmetatable({}, { __close = function() state = 'closed' end })
            state = 'waiting'
            xmldef.sleep(1000)
        end
        function M.echo() return { text = state } end",
    );
    let peer = join(&server).await;
    let login = peer.call::<routes::ArenaLogin>(&text(""));
    assert_eq!(echo(&peer, "").await.unwrap(), "waiting");
    drop(login);
    while echo(&peer, "").await.unwrap() != "closed" {}
}

#[tokio::test]
async fn a_mistake_fails_one_request_and_is_logged() {
    let log = Log::capture();
    for (body, logged) in [
        ("error('secret')", "arena.lua:6: secret\nstack traceback"),
        ("return { txet = '' }", "there is no field \"txet\"; did you mean `text`?"),
        ("return", "expected a table of type arena.Text, found nil"),
        ("return nil, 'no'", "the route declares no `error`"),
        ("peer:send('Arena.nots', {})", "did you mean `Arena.note`?"),
        ("peer:send('Arena.echo', {})", "`Arena.echo` is a call, not a send"),
        ("peer:call('Cluster.load', {})", "cannot go to this peer"),
    ] {
        let peer = join(&serve(host(), &format!("function M.echo(peer) {body} end")).1).await;
        let Err(Failure::Status(status)) = peer.call::<routes::ArenaEcho>(&text("")).await else {
            panic!("{body}")
        };
        assert_eq!(status.to_string(), "INTERNAL: the handler failed");
        let log = log.take();
        assert!(log.contains("Arena.echo") && log.contains(logged), "{log}");
        assert_eq!(peer.call::<routes::ArenaLogin>(&text("on")).await, Ok(text("on")));
    }
}

#[tokio::test]
async fn it_is_reached_by_just_what_passes_the_rules() {
    use xmldef_tests::features::rules::{Guild, Hero};

    let schema = Schema::new(&[(
        "calls",
        r#"<message id="1" name="Guild" direction="c2s" request="rules.Guild" response="rules.Guild"/><message id="2" name="Hero" direction="c2s" request="rules.Hero" response="rules.Hero"/>"#,
    )]);
    for file in ["base.xml", "rules.xml"] {
        schema.write(file, std::fs::read(format!("schemas/features/{file}")).unwrap());
    }
    schema.write_manifest(r#"<module name="calls" path="calls"/><module name="base" path="base.xml"/><module name="rules" path="rules.xml"/>"#);
    let descriptor = schema.descriptor();
    let contract = xmldef_rt::connection::Contract::from_descriptors(&descriptor, &descriptor);
    let source = "return { xmldef = { bindings = { Guild = 'a', Hero = 'b' } }, a = function(_, m) return m end, b = function(_, m) return m end }";
    let host = LuaHost::new(&DescriptorRegistry::new(descriptor.clone()).unwrap()).unwrap();
    let server = Server::for_clients(
        contract.clone(),
        host.start(&Script::text("echo", source), Router::new()).unwrap().router(),
    );
    let peer = Client::new(contract, Router::new()).connect(pipe(&server.unwrap())).await.unwrap();

    let good = Hero { name: "勇者勇者".into(), id: 1, age: Some(0), ..Hero::default() };
    let guild = Guild {
        leader: good.clone(),
        squads: [("a".into(), vec![good.clone()])].into(),
        ..Guild::default()
    };
    let lonely = Guild { squads: Default::default(), ..guild.clone() };
    let mut heroes = Messages::new(&descriptor, "rules.Hero", 5);
    let mut cases =
        vec![(1, guild.encode_to_vec()), (1, lonely.encode_to_vec()), (2, good.encode_to_vec())];
    for _ in 0..200 {
        cases.extend([(2, heroes.valid()), (2, [heroes.valid(), good.encode_to_vec()].concat())]);
    }
    for (route, bytes) in cases {
        let verdict = if route == 1 {
            Guild::decode(&bytes).unwrap().validate()
        } else {
            Hero::decode(&bytes).unwrap().validate()
        };
        let refusal = match peer.call_raw(route, &bytes, None).await {
            xmldef_rt::connection::Answer::Status(status) => Some(status.message().to_owned()),
            _ => None,
        };
        assert_eq!(refusal, verdict.err().map(|error| error.to_string()));
    }
}
