//! `globalData` and its siblings on a lone node, in Rust and in Lua.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use xmldef_rt::entity::World;
use xmldef_rt::node::{self, DataMap, Node, NodeBuilder, NodeErrorKind, TestClient, TestNode};
use xmldef_rt::tokio::Router;

use super::durable::game::entities::SCHEMA;
use super::durable::game::post::Text;
use super::durable::game::{DESCRIPTOR, handlers, routes};
use super::durable::{new_world, scripts};
use super::game::Log;

async fn start_with(builder: NodeBuilder) -> (TestNode, Log) {
    let heard = Log::default();
    let sets = heard.clone();
    let deletes = heard.clone();
    let builder = builder
        .on_data_set(DataMap::Global, move |_, key, value| {
            sets.add(format!("{key}={}", value.json()))
        })
        .on_data_deleted(DataMap::Global, move |_, key| deletes.add(format!("-{key}")));
    (TestNode::start(builder).await.unwrap(), heard)
}

async fn start() -> (TestNode, Log) {
    start_with(Node::builder(new_world(), DESCRIPTOR)).await
}

async fn get(node: &Node, key: &'static str) -> Option<Value> {
    node.read(move |world| world.global_data().get(key).unwrap()).await.unwrap()
}

#[tokio::test]
async fn a_write_is_read_at_once_and_its_hook_runs_after_the_turn() {
    let (mut node, heard) = start().await;
    let in_turn = heard.clone();
    node.play(move |world| {
        let data = world.global_data();
        data.set("b", &u64::MAX).unwrap();
        data.set("a", "first").unwrap();
        data.set("a", "second").unwrap();
        data.set("c", &1).unwrap();
        data.delete("c").unwrap();
        data.delete("never").unwrap();
        world.base_app_data().set("a", &true).unwrap();
        assert_eq!(data.get::<String>("a").unwrap().unwrap(), "second");
        assert_eq!(data.keys(), ["a", "b"]);
        assert!(in_turn.take().is_empty());
    })
    .await;
    let changes = ["b=18446744073709551615", r#"a="first""#, r#"a="second""#, "c=1", "-c"];
    assert_eq!(heard.take(), changes);
    node.play(|world| {
        assert_eq!(world.global_data().get("b").unwrap(), Some(u64::MAX));
        assert_eq!(world.base_app_data().get("a").unwrap(), Some(true));
        assert!(world.cell_app_data().keys().is_empty());
        let error = world.global_data().get::<u32>("a").unwrap_err().to_string();
        assert!(error.contains(r#""a" of global_data"#), "{error}");
    })
    .await;
}

#[tokio::test]
async fn a_write_is_undone_with_its_turn_or_its_part() {
    let (mut node, heard) = start().await;
    node.play(|world| {
        world.global_data().set("a", &1).unwrap();
        let _ = world.turn(|world| {
            world.global_data().set("a", &2).unwrap();
            world.abort_turn();
        });
        assert_eq!(world.global_data().get("a").unwrap(), Some(1));
    })
    .await;
    let undone = node.turn(|world| {
        world.global_data().delete("a")?;
        world.global_data().compare_and_set("b", None, Some(&1), |_, _| unreachable!())?;
        world.abort_turn();
        node::Result::Ok(())
    });
    assert!(undone.await.is_err());
    assert_eq!(get(&node, "a").await, Some(json!(1)));
    assert_eq!(heard.take(), ["a=1"]);
}

#[tokio::test]
async fn of_two_that_expect_one_value_the_first_succeeds() {
    let (mut node, heard) = start().await;
    let outcomes = heard.clone();
    node.play(move |world| {
        let swaps = [(None, Some(1)), (None, Some(2)), (Some(2), None), (Some(1), None)];
        for (expected, new) in swaps {
            let outcomes = outcomes.clone();
            let tell = move |_: &mut World, outcome: node::Result<bool>| {
                outcomes.add(outcome.unwrap().to_string());
            };
            world
                .global_data()
                .compare_and_set("a", expected.as_ref(), new.as_ref(), tell)
                .unwrap();
        }
        assert!(world.global_data().keys().is_empty());
    })
    .await;
    assert_eq!(heard.take(), ["a=1", "true", "false", "false", "-a", "true"]);
}

#[tokio::test]
async fn a_hook_that_panics_or_writes_for_ever_stops_nothing() {
    let builder = Node::builder(new_world(), DESCRIPTOR).on_data_set(
        DataMap::CellApp,
        |world, key, value| {
            assert_ne!(key, "bad");
            world.cell_app_data().set(key, &(value.parse::<u64>().unwrap() + 1)).unwrap();
        },
    );
    let (mut node, _) = start_with(builder).await;
    node.play(|world| world.cell_app_data().set("bad", &0).unwrap()).await;
    node.play(|world| world.cell_app_data().set("count", &0).unwrap()).await;
    node.play(|world| {
        assert_eq!(world.cell_app_data().get("bad").unwrap(), Some(0));
        assert!(world.cell_app_data().get::<u64>("count").unwrap().unwrap() > 0);
    })
    .await;
    node.stop().await.unwrap();
}

#[tokio::test]
async fn a_write_past_a_limit_changes_nothing() {
    let (mut node, _) = start().await;
    node.play(|world| {
        let data = world.global_data();
        let is_refused =
            |outcome: node::Result| outcome.unwrap_err().kind() == NodeErrorKind::Invalid;
        let largest = "x".repeat((64 << 10) - 2);
        assert!(is_refused(data.set("", &1)));
        assert!(is_refused(data.set(&"k".repeat(256), &1)));
        assert!(is_refused(data.set("a", &format!("{largest}x"))));
        assert!(is_refused(data.set("a", &(0..65).fold(json!(1), |inner, _| json!([inner])))));
        assert!(data.keys().is_empty());

        let fitting = (0..300).take_while(|key| data.set(&key.to_string(), &largest).is_ok());
        assert_eq!(fitting.count(), 255);
    })
    .await;
    node.play(|world| {
        let large = "x".repeat(60_000);
        assert!(world.base_app_data().set("more", &large).is_err());
        world.global_data().set("0", &large).unwrap();
        world.global_data().delete("1").unwrap();
    })
    .await;
    node.play(|world| world.base_app_data().set("more", &"x".repeat(60_000)).unwrap()).await;
}

const HANDLERS: &str = r#"
    local steps = require("steps")
    return { xmldef = { bindings = { ["Script.run"] = "run" } }, run = function(_, request)
        local _, result = pcall(steps[request.text])
        return { text = tostring(result) }
    end }
"#;

const STEPS: &str = r#"
    local data = xmldef.global_data
    local function in_turn(work)
        return function() return xmldef.turn(work) end
    end
    local function refusal(value)
        return select(2, pcall(function() data.bad = value end))
    end
    return {
        write = in_turn(function()
            data.event = { id = math.maxinteger, rate = 1.5, names = { "a", "b" }, rules = {} }
            data.gone = true
            data.gone = nil
            return data.event.names[2]
        end),
        read = in_turn(function()
            local found = {}
            for key, value in pairs(data) do
                found[#found + 1] = key .. ":" .. #value.list .. ":" .. table.concat(value.list, ",")
            end
            return table.concat(found, " ")
        end),
        edit = in_turn(function() data.event.names[1] = "z" end),
        insert = in_turn(function() table.insert(data.event.names, "z") end),
        copy = in_turn(function()
            local event = xmldef.copy(data.event)
            event.names[1] = "z"
            data.event = event
            data.names = data.event.names
        end),
        fail = in_turn(function()
            data.event = nil
            error("no")
        end),
        refusals = in_turn(function()
            local cycle = {}
            cycle[1] = cycle
            local found = {}
            for _, value in ipairs({ 0 / 0, print, { [2] = 1 }, { 1, a = 2 }, "\xff", cycle }) do
                found[#found + 1] = tostring(refusal(value)):match("a shared value %a+")
            end
            return table.concat(found, ";")
        end),
        swap = function()
            local first = xmldef.compare_and_set(data, "lock", nil, { 1 })
            local second = xmldef.compare_and_set(data, "lock", nil, { 2 })
            return tostring(first) .. " " .. tostring(second)
        end,
    }
"#;

const MAIN: &str = r#"
    local main = {}
    function main.cell_app_data_set(key, value)
        local was_set = xmldef.compare_and_set(xmldef.cell_app_data, key, value, nil)
        xmldef.global_data.swapped = was_set
    end
    function main.cell_app_data_deleted(key)
        xmldef.global_data.deleted = key
    end
    return main
"#;

async fn start_scripted() -> (TestNode, Log, TestClient) {
    let files = [
        ("handlers.lua", HANDLERS),
        ("steps.lua", STEPS),
        ("main.lua", MAIN),
        ("base/Player.lua", "return { send = print, pay = print, trip = print }"),
        ("base/components/Pouch.lua", "return { fill = print }"),
    ];
    let builder = Node::builder(World::new(&SCHEMA), DESCRIPTOR).scripts(scripts(&files));
    let (node, heard) = start_with(builder).await;
    let server = node.server(handlers::contract(), Router::new()).unwrap();
    let client = node.connect(&server).await;
    (node, heard, client)
}

async fn run(client: &TestClient, step: &str) -> String {
    client.peer().call::<routes::ScriptRun>(&Text { text: step.into() }).await.unwrap().text
}

#[tokio::test]
async fn each_language_reads_what_the_other_writes() {
    let (mut node, _, client) = start_scripted().await;
    let numbers = json!({ "list": [i64::MIN, u64::MAX, 0.5] });
    node.play(move |world| world.global_data().set("numbers", &numbers).unwrap()).await;
    assert_eq!(
        run(&client, "read").await,
        "numbers:3:-9223372036854775808,18446744073709551615,0.5"
    );

    assert_eq!(run(&client, "write").await, "b");
    let event = json!({ "id": i64::MAX, "rate": 1.5, "names": ["a", "b"], "rules": [] });
    assert_eq!(get(&node, "event").await, Some(event));
    assert_eq!(get(&node, "gone").await, None);
    node.play(|world| {
        world.global_data().set("empty", &json!([])).unwrap();
        let empty = world.global_data().get::<BTreeMap<String, u32>>("empty");
        assert_eq!(empty.unwrap(), Some(BTreeMap::new()));
    })
    .await;
}

#[tokio::test]
async fn a_script_s_edit_takes_effect_or_raises() {
    let (node, _, client) = start_scripted().await;
    run(&client, "write").await;
    for step in ["edit", "insert"] {
        let error = run(&client, step).await;
        assert!(error.contains("cannot be edited in place"), "{error}");
    }
    run(&client, "fail").await;
    assert_eq!(run(&client, "copy").await, "nil");
    assert_eq!(get(&node, "names").await, Some(json!(["z", "b"])));
    let refusals = ["cannot", "cannot", "holds", "holds", "holds", "nests"];
    let expected = refusals.map(|word| format!("a shared value {word}")).join(";");
    assert_eq!(run(&client, "refusals").await, expected);
}

#[tokio::test]
async fn scripts_have_hooks_and_compare_and_set() {
    let (mut node, heard, client) = start_scripted().await;
    assert_eq!(run(&client, "swap").await, "true false");
    assert_eq!(heard.take(), ["lock=[1]"]);
    let job = json!({ "none": null, "map": {}, "list": [null, 1] });
    node.play(move |world| world.cell_app_data().set("job", &job).unwrap()).await;
    assert_eq!(heard.take(), [r#"deleted="job""#, "swapped=true"]);
}
