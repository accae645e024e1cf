//! The C# client against real servers.

use xmldef_rt::connection::Contract;
use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::lua::{LuaHost, Script};
use xmldef_rt::tokio::{Router, Server};
use xmldef_tests::net::arena::Number;
use xmldef_tests::net::{DESCRIPTOR, handlers, routes};

use super::assert_checks_pass;
use crate::connection::loopback;
use crate::support::test_schema;

const ARENA: &str = r#"
local M, running = { xmldef = { bindings = {} } }, 0
for _, name in ipairs { "login", "whoami", "echo", "note", "count", "blob" } do
    M.xmldef.bindings["Arena." .. name] = name
end
local function counted()
    running = running + 1
    return setmetatable({}, { __close = function() running = running - 1 end })
end

function M.login(peer, name)
    if name.text == "cheat" then return nil, "Banned" end
    peer:authenticate(name.text)
    return {}
end
function M.whoami(peer) return { text = peer:identity() } end
function M.blob(_, size) return { data = ("x"):rep(size.value) } end
function M.echo(peer, request)
    if request.text == "running" then return { text = tostring(running) } end
    if request.text == "ask" then return assert(peer:call("Arena.echo", { text = "asked" })) end
    if request.text == "tally" then return { text = tally(peer) } end
    local _ <close> = counted()
    if request.text == "wait" then xmldef.sleep(1000) end
    return request
end
function M.note(peer, note)
    if note.text == "farewell" then _G.farewells = (farewells or 0) + 1 end
    if note.text == "kick" then peer:disconnect("kicked") else peer:send("Arena.note", note) end
end
function M.count(_, up_to, items)
    local _ <close> = counted()
    for value = 0, up_to.value - 1 do items:send({ value = value }) end
    if up_to.value == 2 then return nil, "Banned" end
end
return M
"#;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO"]
async fn it_plays_over_tcp() {
    let host = LuaHost::new(&DescriptorRegistry::from_bytes(DESCRIPTOR).unwrap()).unwrap();
    let tally = host.lua().create_async_function(|_, peer: xmldef_rt::tokio::Peer| async move {
        let (mut items, mut sum) = (peer.stream::<routes::ArenaTally>(&Number { value: 200 }), 0);
        loop {
            match items.next().await {
                Ok(item) => sum += item.unwrap().value,
                Err(failure) => return Ok(format!("{sum} {failure}")),
            }
        }
    });
    let (lua, globals) = (host.lua().clone(), host.lua().globals());
    globals.set("tally", tally.unwrap()).unwrap();
    let router = host.start(&Script::text("arena.lua", ARENA), Router::new()).unwrap().router();

    let mut other = test_schema("net");
    (other.package.schema_root_hash, other.modules[0].hash) = ("0".into(), "0".into());
    let mut ports = Vec::new();
    for contract in [handlers::contract(), Contract::from_descriptors(&other, &other)] {
        let (listener, address) = loopback().await;
        tokio::spawn(Server::for_clients(contract, router.clone()).unwrap().serve_tcp(listener));
        ports.push(address.port().to_string());
    }
    assert_checks_pass(&["play", &ports[0], &ports[1]]);
    assert_eq!(lua.globals().get::<u32>("farewells").unwrap(), 2);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO"]
async fn it_paces_its_calls_and_hears_of_refusals() {
    let plaza = crate::safety::Plaza::new();
    let (listener, address) = loopback().await;
    tokio::spawn(plaza.server.serve_tcp(listener));
    plaza.keep_ticking();
    assert_checks_pass(&["refusals", &address.port().to_string()]);
}

#[test]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO"]
fn it_withstands_a_faulty_server() {
    assert_checks_pass(&["frames"]);
}

#[test]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO"]
fn an_ending_loses_no_call_and_tells_of_each_replica() {
    assert_checks_pass(&["endings"]);
}

#[test]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO"]
fn a_method_s_answer_reaches_its_caller_or_says_why_not() {
    assert_checks_pass(&["asks"]);
}

#[test]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO"]
fn it_replays_the_transcripts() {
    let paths = crate::transcripts::paths();
    let mut arguments = vec!["transcripts"];
    arguments.extend(paths.iter().map(|path| path.to_str().unwrap()));
    assert_checks_pass(&arguments);
}

#[test]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO"]
fn its_clock_and_its_poses_have_the_rust_client_s_numbers() {
    let path = crate::transcripts::folder().join("interpolation.trace");
    assert_checks_pass(&["time", path.to_str().unwrap()]);
}

#[test]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO"]
fn unity_s_frames_pump_it_in_one_order_until_it_is_disposed() {
    assert_checks_pass(&["pump"]);
}

#[test]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO"]
fn it_reconnects_with_backoff_unless_it_was_refused() {
    assert_checks_pass(&["reconnects"]);
}
