//! Scripts on a node: stored entities, clients, handlers and reloads.

use futures_util::future::join_all;
use game::{handlers, routes};
use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::entity::{AskError, RefusalReason, Schema};
use xmldef_rt::node::{Node, NodeBuilder, TestClient, TestNode};
use xmldef_rt::tokio::{Router, Server};

use super::reloading::{save, version};
use super::*;

const HANDLERS: &str = r#"
    return { xmldef = { bindings = { ["Script.run"] = "run" } }, run = require("evaluate") }
"#;

const MAIN: &str = r#"
    local main = { singletons = { "Bank" } }
    function main.started()
        xmldef.create_space("town")
        xmldef.singleton("Bank").loans = xmldef.singleton("Bank").loans + 1
    end
    function main.place(hero)
        hero:teleport(7, 0, 0)
        hero:enter_space(xmldef.find_space("town"))
    end
    return main
"#;

const OF_A_NODE: [(&str, &str); 2] = [("handlers.lua", HANDLERS), ("main.lua", MAIN)];

fn builder_of(scripts: Scripts) -> NodeBuilder {
    let scripts = patient(scripts).set_up(|lua| {
        let double = lua.create_async_function(|_, number: i64| async move {
            tokio::task::yield_now().await;
            Ok(number * 2)
        })?;
        lua.globals().set("double", double)
    });
    Node::builder(new_world(), game::DESCRIPTOR).scripts(scripts)
}

fn builder() -> NodeBuilder {
    builder_of(Scripts::texts(files(&OF_A_NODE)))
}

fn serve(node: &TestNode) -> Server {
    node.server(handlers::contract(), Router::new()).unwrap()
}

/// Runs `body` as a route's handler, in which `self` is the peer.
async fn handle(client: &TestClient, body: &str) -> String {
    client.peer().call::<routes::ScriptRun>(&Text { text: body.into() }).await.unwrap().text
}

/// Runs `body` as a method of the client's hero.
async fn ask(client: &mut TestClient, body: &str) -> Result<String, AskError<Refusal>> {
    let answer = client.ask::<Hero, _>(hero::base::Run(Text { text: body.into() })).await;
    answer.map(|response| response.text)
}

async fn log_in(node: &TestNode, server: &Server, name: &str) -> TestClient {
    let client = node.connect(server).await;
    handle(
        &client,
        &format!("xmldef.attach(self, 'Hero', {{ name = '{name}' }}, {{ gold = 50 }})"),
    )
    .await;
    client
}

/// Ann, in row 2, is online with 50 gold. Bob, in row 1, is offline with as much.
async fn start() -> (TestNode, TestClient) {
    let mut node = TestNode::start(builder()).await.unwrap();
    log_in(&node, &serve(&node), "Bob").await;
    node.restart(builder(), Duration::ZERO).await.unwrap();
    let ann = log_in(&node, &serve(&node), "Ann").await;
    (node, ann)
}

/// What the database has after a crash.
async fn stored_gold(mut node: TestNode) -> String {
    node.crash().await;
    node.restart(builder(), Duration::ZERO).await.unwrap();
    let list = "local found = {}
        for _, hero in ipairs(xmldef.query('Hero', { order = 'name', select = { 'gold' } })) do
            found[#found + 1] = hero.values.name .. '=' .. hero.values.gold
        end
        return table.unpack(found)";
    handle(&node.connect(&serve(&node)).await, list).await
}

#[tokio::test]
async fn main_starts_the_world_and_places_players() {
    let (_node, mut ann) = start().await;
    let look = "return xmldef.singleton('Bank').loans, xmldef.space_name(self:space()), (self:position()),
        xmldef.entity_of(xmldef.caller()) == self, self:row(), xmldef.unique_id() ~= xmldef.unique_id()";
    assert_eq!(ask(&mut ann, look).await.unwrap(), "2 town 7.0 true 2 true");

    let failing = [("main.lua", "return { started = function() error('no map') end }")];
    assert!(TestNode::start(builder_of(Scripts::texts(files(&failing)))).await.is_err());
    let faulty = TestNode::start(builder_of(Scripts::texts(files(&[("main.lua", "(")])))).await;
    assert!(faulty.unwrap_err().to_string().contains("main.lua:1"));
}

#[tokio::test]
async fn a_route_with_no_handler_is_a_fault_of_the_server() {
    let node = TestNode::start(builder_of(Scripts::texts(files(&[])))).await.unwrap();
    let error = node.server(handlers::contract(), Router::new()).err().unwrap();
    assert!(error.to_string().contains("handlers.lua: `Script.run` has no handler"), "{error}");
    assert!(node.lua_host().is_err());
}

#[tokio::test]
async fn a_method_that_checks_out_answers_once_its_last_turn_is_durable() {
    let (node, mut ann) = start().await;
    let gift = |name: &str, gold: u32| {
        format!(
            "local friend, why = xmldef.checkout('Hero', {{ name = '{name}' }})
            if not friend then return why end
            friend.gold = friend.gold + {gold}
            if self.gold < {gold} then return nil, 'TooPoor' end
            self.gold = self.gold - {gold}
            return xmldef.live('Hero', 1) == xmldef.checkout_row('Hero', 1)"
        )
    };
    assert_eq!(ask(&mut ann, &gift("Cat", 1)).await.unwrap(), "NotFound");
    assert_eq!(ask(&mut ann, &gift("Bob", 60)).await, Err(AskError::Declared(Refusal::TooPoor)));
    assert_eq!(
        ask(&mut ann, &gift("Bob", 999)).await,
        Err(AskError::Refused(RefusalReason::Failed))
    );
    assert_eq!(ask(&mut ann, &gift("Bob", 20)).await.unwrap(), "true");
    assert_eq!(ann.me::<Hero>().gold, 30);
    assert_eq!(stored_gold(node).await, "Ann=30 Bob=70");
}

#[tokio::test]
async fn a_call_to_a_row_reaches_it_or_tells_its_caller() {
    let (node, mut ann) = start().await;
    let call = |row: u32, body: &str| {
        format!(
            "local answer, why = xmldef.base_of_row('Hero', {row}):run{{ text = [[{body}]] }}; return answer and answer.text, why"
        )
    };
    assert_eq!(ask(&mut ann, &call(1, "error('no')")).await.unwrap(), "nil Undelivered");
    assert_eq!(ask(&mut ann, &call(9, "")).await.unwrap(), "nil Undelivered");
    assert_eq!(
        ask(&mut ann, &call(1, "self:destroy(); return self.name")).await.unwrap(),
        "Bob nil"
    );
    assert_eq!(ask(&mut ann, &call(2, "return self.name")).await.unwrap(), "Ann nil");
    let pay =
        "self.gold = 45; xmldef.base_of_row('Hero', 1):post{ text = 'self.gold = self.gold + 5' }";
    ask(&mut ann, pay).await.unwrap();
    assert_eq!(stored_gold(node).await, "Ann=45 Bob=55");
}

#[tokio::test]
async fn a_method_creates_renames_and_deletes() {
    let (node, mut ann) = start().await;
    for (body, expected) in [
        ("return xmldef.create_stored('Hero', { name = 'Bob' })", "nil Taken"),
        (
            "local cat = xmldef.create_stored('Hero', { name = 'Cat', gold = 1 }); cat:keep_live(true); return cat.name",
            "Cat",
        ),
        ("return self:set_unique('name', 'Cat')", "nil Taken"),
        ("self:set_unique('name', 'Anna'); self.gold = 40; return self.name", "Anna"),
        (
            "xmldef.checkout_row('Hero', 1):delete(); xmldef.durable(); return xmldef.count('Hero')",
            "2",
        ),
    ] {
        assert_eq!(ask(&mut ann, body).await.unwrap(), expected);
    }
    let refused = "xmldef.create_stored('Hero', { name = 'Dan' }); return nil, 'TooPoor'";
    assert_eq!(ask(&mut ann, refused).await, Err(AskError::Declared(Refusal::TooPoor)));
    assert_eq!(stored_gold(node).await, "Anna=40 Cat=1");
}

#[tokio::test]
async fn a_method_and_a_handler_query_and_wait_alike() {
    let (_node, mut ann) = start().await;
    handle(
        &ann,
        "for gold = 1, 5 do xmldef.create_stored('Hero', { name = 'n' .. gold, gold = gold }) end",
    )
    .await;
    let queries = "local query = { range = { gold = { min = 2, max = 5 } }, order = { '-gold' }, select = { 'name' }, limit = 3 }
        local first, cursor = xmldef.query('Hero', query)
        query.after = cursor
        local second, last = xmldef.query('Hero', query)
        xmldef.durable()
        return #first, first[1].values.name, second[1].values.gold, last, xmldef.count('Hero', { equal = { gold = 50 } }),
            xmldef.rank('Hero', second[1].row, { order = 'gold' }), xmldef.wait_for(double, 21)";
    assert_eq!(handle(&ann, queries).await, "3 n5 2 nil 2 2 42");
    assert_eq!(ask(&mut ann, queries).await.unwrap(), "3 n5 2 nil 2 2 42");

    for (body, cause) in [
        ("xmldef.query('Hero', { ordre = 'gold' })", "has no `ordre`"),
        ("xmldef.query('Hero', { order = 'luck' })", "luck"),
        ("xmldef.wait_for(function() return self.gold end)", "only inside a turn"),
        ("xmldef.checkout('Hero', { name = 'Bob' }, print)", "takes no function"),
    ] {
        let caught = ask(&mut ann, &format!("return pcall(function() {body} end)")).await.unwrap();
        assert!(caught.starts_with("false") && caught.contains(cause), "{body}: {caught}");
    }
    assert_eq!(ask(&mut ann, "double(1)").await, Err(AskError::Refused(RefusalReason::Failed)));
}

#[tokio::test]
async fn handlers_and_methods_share_their_handles_and_state() {
    let (_node, mut ann) = start().await;
    ask(&mut ann, "xmldef.state.ann = self; self.scratch.word = 'hi'; return self.gold")
        .await
        .unwrap();
    let look = "return xmldef.turn(function()
        local hero = xmldef.entity_of(self)
        hero.base:post{ text = 'self.bag.axe = { count = 3 }' }
        return hero == xmldef.state.ann, hero.scratch.word, hero.bag.axe.count
    end)";
    assert_eq!(handle(&ann, look).await, "true hi 3");

    let outside = handle(&ann, "return pcall(function() return xmldef.state.ann.gold end)").await;
    assert!(outside.contains("only inside a turn"), "{outside}");
    let copied =
        "return xmldef.turn(function() return { bag = xmldef.state.ann.bag } end).bag.axe.count";
    assert_eq!(handle(&ann, copied).await, "3");
    let push = "return xmldef.turn(function()
        xmldef.state.ann.quiver = { { count = 1 } }
        return self:send('Script.showItem', xmldef.state.ann.quiver[1])
    end)";
    assert_eq!(handle(&ann, push).await, "true");
    let rename = "return xmldef.set_unique(xmldef.state.ann, 'name', 'Anna', function(hero) return hero.name end)";
    assert_eq!(handle(&ann, rename).await, "Anna");
}

#[tokio::test]
async fn a_session_is_heard_and_can_be_ended() {
    let base = BASE.replace(
        "return Hero",
        "function Hero:session_changed(event) self.title = event end return Hero",
    );
    let texts = files(&[OF_A_NODE[0], ("base/Hero.lua", &base)]);
    let node = TestNode::start(builder_of(Scripts::texts(texts))).await.unwrap();
    let mut ann = log_in(&node, &serve(&node), "Ann").await;
    assert_eq!(ask(&mut ann, "return self.title").await.unwrap(), "Attached");
    let _ = ask(&mut ann, "self:end_session('banned')").await;
    assert!(ann.peer().closed().await.to_string().contains("banned"));
}

#[tokio::test]
async fn a_game_needs_no_generated_types() {
    let registry = DescriptorRegistry::from_bytes(game::DESCRIPTOR).unwrap();
    let schema = Schema::from_descriptor(&registry, SCHEMA.client_hash()).unwrap();
    let texts = files(&[OF_A_NODE[0], OF_A_NODE[1], ("base/Bank.lua", "return { lend = print }")]);
    let builder = Node::builder(World::new(&schema), game::DESCRIPTOR)
        .scripts(patient(Scripts::texts(texts)));
    let node = TestNode::start(builder).await.unwrap();
    let ann = log_in(&node, &serve(&node), "Ann").await;
    let earn = "return xmldef.turn(function()
        local hero = xmldef.entity_of(self)
        hero.base:post{ text = 'self.gold = 60; self.bag.axe = { count = 2 }' }
        return hero.bag.axe.count, hero:position()
    end)";
    assert_eq!(handle(&ann, earn).await, "2 7.0 0.0 0.0");
    assert_eq!(stored_gold(node).await, "Ann=60");
}

#[tokio::test]
async fn handlers_and_entities_are_reloaded_together_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    save(folder.path(), &[OF_A_NODE[0], ("base/Hero.lua", &version(1))]);
    let node = TestNode::start(builder_of(Scripts::folder(folder.path()))).await.unwrap();
    let mut ann = log_in(&node, &serve(&node), "Ann").await;

    let unbound = "return { xmldef = { bindings = {} } }";
    save(folder.path(), &[("handlers.lua", unbound), ("base/Hero.lua", &version(2))]);
    let refused = handle(&ann, "local _, faults = xmldef.reload(); return faults[1]").await;
    assert!(refused.starts_with("handlers.lua: `Script.run` has no handler"), "{refused}");
    assert_eq!(ask(&mut ann, "return self:version()").await.unwrap(), "1");

    let greeting = format!("greeting = 'new'; {HANDLERS}");
    save(folder.path(), &[("handlers.lua", &greeting), ("base/Hero.lua", &version(2))]);
    assert_eq!(ask(&mut ann, "return xmldef.reload(), self:version()").await.unwrap(), "true 1");
    assert_eq!(ask(&mut ann, "return self:version()").await.unwrap(), "2");
    assert_eq!(handle(&ann, "return greeting").await, "new");
}

#[tokio::test]
async fn a_saved_file_is_reloaded_under_watch() {
    let folder = tempfile::tempdir().unwrap();
    save(folder.path(), &[OF_A_NODE[0], ("base/Hero.lua", &version(1))]);
    let node =
        TestNode::start(builder_of(Scripts::folder(folder.path()).watch(true))).await.unwrap();
    let mut ann = log_in(&node, &serve(&node), "Ann").await;
    save(folder.path(), &[("base/Hero.lua", &version(2))]);
    let reloaded = async {
        while ask(&mut ann, "return self:version()").await.unwrap() != "2" {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), reloaded).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn reloads_beside_clients_and_handlers_on_other_threads_lose_no_call() {
    let node = TestNode::start(builder()).await.unwrap();
    let server = serve(&node);
    let play = async |name: &str| {
        let mut client = log_in(&node, &server, name).await;
        for _ in 0..25 {
            ask(
                &mut client,
                "self.gold = self.gold + 1; xmldef.durable(); self.gold = self.gold + 1",
            )
            .await
            .unwrap();
            let earn = "xmldef.turn(function() local hero = xmldef.entity_of(self); hero.gold = hero.gold + 1 end)";
            handle(&client, earn).await;
            node.reload_scripts().await.unwrap();
        }
    };
    join_all(["Ann", "Bob", "Cat"].map(&play)).await;
    assert_eq!(stored_gold(node).await, "Ann=125 Bob=125 Cat=125");
}

#[tokio::test]
async fn a_node_that_is_dropped_frees_its_scripts() {
    let (freed, is_freed) = tokio::sync::oneshot::channel::<()>();
    let scripts = Scripts::texts(files(&OF_A_NODE)).watch(true).set_up(|lua| {
        lua.set_app_data(freed);
        Ok(())
    });
    let node = TestNode::start(builder_of(scripts)).await.unwrap();
    let mut ann = log_in(&node, &serve(&node), "Ann").await;
    ask(&mut ann, "self.base:post{ text = 'xmldef.sleep(100)' }").await.unwrap();
    node.stop().await.unwrap();
    drop((node, ann));
    assert!(tokio::time::timeout(Duration::from_secs(60), is_freed).await.unwrap().is_err());
}
