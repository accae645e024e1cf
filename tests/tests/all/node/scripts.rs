//! Lua handlers that reach the world through the node.

use std::time::Duration;

use futures_util::FutureExt;
use xmldef_rt::connection::Code;
use xmldef_rt::entity::{UntypedEvent, UntypedReplica};
use xmldef_rt::lua::{LuaLimits, Script};
use xmldef_rt::node::{NodeErrorKind, TestClient, TestNode};
use xmldef_rt::tokio::{Router, Server};

use super::vault::game::entities::avatar::base::Buy;
use super::vault::game::world::{Order, Text};
use super::vault::game::{handlers, routes};
use super::vault::{Avatar, builder, values_of};

/// Runs the request as the body of a handler, and answers with what that returns or raises.
const SCRIPT: &str = r#"
    local M = { xmldef = { bindings = { ["Script.run"] = "run" } } }
    function M.run(peer, request)
        local body = assert(load("local peer = ...; " .. request.text, "=body"))
        local results = table.pack(pcall(body, peer))
        for at = 2, results.n do results[at] = tostring(results[at]) end
        return { text = (results[1] and "" or "raised ") .. table.concat(results, " ", 2, results.n) }
    end
    return M
"#;

/// A turn may take so long that a busy machine fails none.
fn serve(node: &TestNode) -> Server {
    serve_with_limit(node, Duration::from_secs(60))
}

fn serve_with_limit(node: &TestNode, max_turn_time: Duration) -> Server {
    let mut limits = LuaLimits::default();
    limits.max_turn_time = max_turn_time;
    let host = node.lua_host().unwrap().limits(limits);
    let lua = host.start(&Script::text("test.lua", SCRIPT), Router::new()).unwrap();
    node.server(handlers::contract(), lua.router()).unwrap()
}

async fn run(client: &TestClient, body: &str) -> String {
    client.peer().call::<routes::ScriptRun>(&Text { text: body.into() }).await.unwrap().text
}

/// Runs `body` as a turn in which `me` is the client's entity.
async fn turn(client: &TestClient, body: &str) -> String {
    let work = format!("function() local me = xmldef.entity_of(peer); {body} end");
    run(client, &format!("return xmldef.turn({work})")).await
}

async fn log_in(node: &TestNode, server: &Server, name: &str) -> TestClient {
    let client = node.connect(server).await;
    let attach = format!("xmldef.attach(peer, 'Avatar', {{ name = '{name}' }}, {{ gold = 50 }})");
    assert_eq!(run(&client, &format!("return math.type({attach})")).await, "integer");
    client
}

/// Ann is online with 50 gold, and Bob offline with as much.
async fn start() -> (TestNode, TestClient) {
    let mut node = TestNode::start(builder()).await.unwrap();
    log_in(&node, &serve(&node), "Bob").await;
    node.restart(builder(), Duration::ZERO).await.unwrap();
    let ann = log_in(&node, &serve(&node), "Ann").await;
    (node, ann)
}

async fn gold_of(node: &TestNode, name: &str) -> u32 {
    values_of(node, name).await.unwrap().base.gold
}

#[track_caller]
fn assert_raised(outcome: String, cause: &str) {
    assert!(outcome.starts_with("raised") && outcome.contains(cause), "{outcome}");
}

#[tokio::test]
async fn a_login_creates_its_account_once_and_a_second_takes_over() {
    let (node, mut first) = start().await;
    first.sync().await;
    assert_eq!(first.me::<Avatar>().gold, 50);
    turn(&first, "me.gold = 7").await;

    let server = serve(&node);
    let mut second = log_in(&node, &server, "ANN").await;
    assert_eq!(first.peer().closed().await.code(), Code::REPLACED);
    second.sync().await;
    assert_eq!(second.me::<Avatar>().gold, 7);

    let stranger = node.connect(&server).await;
    let attach = "return xmldef.attach(peer, 'Avatar', { name = 'Cat' })";
    assert_eq!(run(&stranger, attach).await, "nil NotFound");
    assert_eq!(turn(&stranger, "return me").await, "nil");
}

#[tokio::test]
async fn a_login_with_a_password_checks_it() {
    let (node, _ann) = start().await;
    let server = serve(&node);
    let enter = |password: &str| {
        let arguments = format!("'Avatar', {{ name = 'Cat' }}, 'passwordHash', {password}, {{}}");
        format!("local id, why = xmldef.attach_with_password(peer, {arguments}); return why")
    };
    let cat = node.connect(&server).await;
    assert_eq!(run(&cat, &enter("'old'")).await, "nil");
    let change = "local hash = xmldef.hash_password(peer, 'new')
        xmldef.turn(function() xmldef.entity_of(peer).passwordHash = hash end)";
    assert_eq!(run(&cat, change).await, "");

    let other = node.connect(&server).await;
    assert_eq!(run(&other, &enter("'old'")).await, "WrongPassword");
    assert_raised(run(&other, &enter("nil")).await, "nil");
    assert_eq!(turn(&cat, "return me.name").await, "Cat");
    assert_eq!(run(&other, &enter("'new'")).await, "nil");
}

#[tokio::test]
async fn a_gift_to_one_who_is_offline_is_durable_when_it_returns() {
    let (mut node, ann) = start().await;
    let gift = "return xmldef.checkout('Avatar', { name = 'bob' }, function(bob)
        local me = xmldef.entity_of(peer)
        me.gold = me.gold - 20
        bob.gold = bob.gold + 20
        return me.gold, bob.name, me == bob, me == xmldef.entity_of(peer)
    end)";
    assert_eq!(run(&ann, gift).await, "30 Bob false true");
    assert_eq!(run(&ann, &gift.replace("'bob'", "'Cat'")).await, "nil NotFound");

    node.crash().await;
    node.restart(builder(), Duration::ZERO).await.unwrap();
    assert_eq!([gold_of(&node, "Ann").await, gold_of(&node, "Bob").await], [30, 70]);
}

#[tokio::test]
async fn a_turn_that_fails_in_any_way_is_undone() {
    let (node, ann) = start().await;
    for (failure, outcome) in [
        ("return nil, 'Refused'", "nil Refused"),
        ("error('on purpose')", "body:2: on purpose"),
        ("bob.gold = -1", "Avatar.gold"),
        ("bob.gold = 'much'", "Avatar.gold"),
        ("bob.gold = 1001", "invalid Avatar.gold"),
        ("bob.glod = 1", "did you mean `gold`?"),
        ("bob.name = 'Rob'", "only `set_unique` can change it"),
        ("bob.bag.rope = 'two'", "Avatar.bag"),
        ("bob.base:stumble()", "has failed"),
        ("pcall(bob.base.stumble, bob.base)", "panicked"),
        ("bob.combat.cell:hurt{ damage = 1 }", "was not delivered"),
        ("bob.base.buy{ item = 'rope' }", "with a colon"),
        ("bob.base:buy{ item = 1 }", "Avatar.base.buy.item"),
        ("bob.base:by{}", "did you mean `base.buy`?"),
        ("xmldef.sleep(0)", "not inside a turn"),
        ("xmldef.attach(peer, 'Avatar', { name = 'Cat' }, {})", "not inside a turn"),
    ] {
        let body = format!(
            "return xmldef.checkout('Avatar', {{ name = 'Bob' }}, function(bob) local me = xmldef.entity_of(peer)
             me.bag.axe = 1; me.base:buy{{ item = 'rope' }}; bob.gold = 80; {failure} end)"
        );
        let found = run(&ann, &body).await;
        assert!(found.contains(outcome), "{failure}: {found}");
        for name in ["Ann", "Bob"] {
            let base = values_of(&node, name).await.unwrap().base;
            assert!(base.gold == 50 && base.bag.is_empty(), "{failure}: {base:?}");
        }
    }
    assert_eq!(values_of(&node, "Cat").await.unwrap_err().kind(), NodeErrorKind::NotFound);
}

#[tokio::test]
async fn an_endless_loop_costs_only_its_turn() {
    let node = TestNode::start(builder()).await.unwrap();
    let ann = log_in(&node, &serve_with_limit(&node, Duration::from_millis(300)), "Ann").await;
    assert_raised(turn(&ann, "me.gold = 0; while true do end").await, "without waiting");
    assert_eq!(gold_of(&node, "Ann").await, 50);
    assert_eq!(turn(&ann, "return me.gold").await, "50");
}

#[tokio::test]
async fn a_method_runs_at_once_and_gives_its_answer() {
    let (_node, ann) = start().await;
    let buy = "return me.base:buy{ item = 'rope' }.price, me.gold, me.bag.rope";
    assert_eq!(turn(&ann, buy).await, "30 20 1");
    let buy_again = "local _, why = me.base:buy{ item = 'rope' }; return why, me.bag.rope";
    assert_eq!(turn(&ann, buy_again).await, "TooPoor 1");

    // More calls than a chain has links.
    let hurt = "for _ = 1, 40 do me.combat.cell:hurt{ damage = 1 } end; return me.combat.hp";
    assert_eq!(turn(&ann, hurt).await, "60");
    assert_eq!(turn(&ann, "me.combat.hp = 5; return me.combat.hp").await, "5");
}

#[tokio::test]
async fn clients_hear_the_calls_of_a_turn_that_is_kept() {
    let (_node, mut ann) = start().await;
    let (sender, heard) = std::sync::mpsc::channel();
    ann.replicas_mut()
        .untyped_behaviour("Avatar", move || {
            let sender = sender.clone();
            move |_: UntypedReplica<'_>, event: UntypedEvent<'_>| {
                if let UntypedEvent::Called { arguments, .. } = event {
                    sender.send(arguments.to_vec()).unwrap();
                }
            }
        })
        .unwrap();
    turn(&ann, "me.own_client:onSaid{ text = 'a' }; error('undone')").await;
    turn(&ann, "me.other_clients:onSaid{ text = 'b' }; me.all_clients:onSaid{ text = 'c' }").await;
    turn(&ann, "me.own_client:onSaid{ text = 'd' }").await;
    ann.sync().await;
    assert_eq!(Vec::from_iter(heard.try_iter()), [b"\x0a\x01c", b"\x0a\x01d"]);
}

#[tokio::test]
async fn an_edit_inside_a_container_takes_effect_or_raises() {
    let (node, ann) = start().await;
    turn(&ann, "me.bag.axe = 1; me.bag.axe = me.bag.axe + 1; me.orders[1] = { item = 'a' }").await;
    turn(&ann, "me.orders[1].item = 'b'; table.insert(me.orders, { item = 'c' })").await;
    // A method sees the edits before it, and those after it build on its own.
    turn(&ann, "me.bag.rope = 5; me.base:buy{ item = 'rope' }; me.bag.rope = me.bag.rope * 2")
        .await;
    turn(&ann, "local bag = me.bag; me.bag = bag; me.combat.cell:hurt{}; bag.map = 1").await;

    let after_call = "me.gold = 30; local bag = me.bag; me.base:buy{ item = 'hat' }; bag.axe = 9";
    assert_raised(turn(&ann, after_call).await, "read it again");
    assert_raised(
        turn(&ann, "local bag = me.bag; me.bag = {}; bag.axe = 9").await,
        "read it again",
    );

    let base = values_of(&node, "Ann").await.unwrap().base;
    assert_eq!(format!("{:?}", base.bag), r#"{"axe": 2, "map": 1, "rope": 12}"#);
    assert_eq!(Vec::from_iter(base.orders.iter().map(|order| &*order.item)), ["b", "c"]);
}

#[tokio::test]
async fn an_assignment_copies_its_table() {
    let (_node, ann) = start().await;
    let assign = "local kit = { axe = 1 }; me.bag = kit; me.bag.axe = 2; return kit.axe";
    assert_eq!(turn(&ann, assign).await, "1");
    assert_eq!(turn(&ann, "return me.bag.axe").await, "2");
}

#[tokio::test]
async fn an_entity_is_of_no_use_outside_a_turn() {
    let (node, ann) = start().await;
    turn(&ann, "xmldef.state.kept = me").await;
    assert_raised(run(&ann, "xmldef.state.kept.gold = 1").await, "only inside a turn");
    assert_eq!(turn(&ann, "return xmldef.state.kept.gold").await, "50");
    assert_raised(run(&ann, "return xmldef.state.kept.gold").await, "only inside a turn");
    assert_raised(run(&ann, "return xmldef.entity_of(peer)").await, "only inside");
    assert_eq!(gold_of(&node, "Ann").await, 50);
}

#[tokio::test]
async fn a_wrong_key_is_named_and_a_database_that_is_away_raises() {
    let (node, ann) = start().await;
    for (arguments, cause) in [
        ("'Avatr', { name = 'Bob' }", "did you mean `Avatar`?"),
        ("'Combat', { hp = 1 }", "no entity `Combat`"),
        ("'Avatar', {}", "one unique property"),
        ("'Avatar', { name = 'Bob', gold = 50 }", "one unique property"),
        ("'Avatar', { gold = 50 }", "gold"),
    ] {
        assert_raised(run(&ann, &format!("xmldef.checkout({arguments}, print)")).await, cause);
    }
    node.set_database_away(true);
    assert_raised(run(&ann, "xmldef.checkout('Avatar', { name = 'Bob' }, print)").await, "away");
}

#[tokio::test(flavor = "multi_thread")]
async fn turns_of_many_handlers_at_once_lose_no_update() {
    let (node, ann) = start().await;
    let gift = "xmldef.checkout('Avatar', { name = 'Bob' }, function(bob)
        local me = xmldef.entity_of(peer)
        if me.gold == 0 then return nil, 'TooPoor' end
        me.gold = me.gold - 1
        bob.gold = bob.gold + 1
    end)";
    futures_util::future::join_all((0..60).map(|_| run(&ann, gift))).await;
    assert_eq!([gold_of(&node, "Ann").await, gold_of(&node, "Bob").await], [0, 100]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_entity_call_does_not_overtake_the_turn_of_an_earlier_route() {
    let (_node, mut ann) = start().await;
    ann.sync().await;
    let server = ann.peer().clone();
    let pay = Text { text: "xmldef.turn(function() xmldef.entity_of(peer).gold = 30 end)".into() };
    for _ in 0..30 {
        let mut payment = Box::pin(server.call::<routes::ScriptRun>(&pay));
        let early_answer = (&mut payment).now_or_never();
        let purchase = ann.me::<Avatar>().ask_async(Buy(Order { item: "rope".into() }));
        ann.until(purchase).await.unwrap();
        assert_eq!(ann.me::<Avatar>().gold, 0);
        if early_answer.is_none() {
            payment.await.unwrap();
        }
    }
}
