//! Handlers that would take all the time or memory.

use std::time::Duration;

use xmldef_rt::connection::Code;
use xmldef_rt::lua::LuaLimits;
use xmldef_tests::net::routes;

use super::{Log, host, serve};
use crate::connection::{echo, join, text};

async fn assert_stopped(limits: LuaLimits, body: &str, cause: &str) {
    let log = Log::capture();
    let peer =
        join(&serve(host().limits(limits), &format!("function M.echo() {body} end")).1).await;
    for _ in 0..2 {
        assert_eq!(echo(&peer, "").await, Err(Code::INTERNAL), "{body}");
        let log = log.take();
        let traceback = log.split_once("stack traceback").unwrap_or_default().1;
        assert!(log.contains(cause) && traceback.contains("arena.lua:6"), "{body}: {log}");
        assert_eq!(peer.call::<routes::ArenaLogin>(&text("on")).await, Ok(text("on")));
    }
}

#[tokio::test]
async fn an_endless_loop_fails_one_request() {
    let mut limits = LuaLimits::default();
    limits.max_turn_time = Duration::from_millis(30);
    let spin = "function() while true do end end";
    for body in [
        "while true do end".into(),
        format!("while true do pcall({spin}) end"),
        format!("while true do xpcall({spin}, {spin}) end"),
        format!("while true do coroutine.resume(coroutine.create({spin})) end"),
        format!("coroutine.wrap({spin})()"),
        format!("table.sort({{ 1, 2 }}, {spin})"),
        format!("xmldef.sleep(0); ({spin})()"),
    ] {
        assert_stopped(limits, &body, "without waiting").await;
    }
}

#[tokio::test(start_paused = true)]
async fn so_does_one_that_waits() {
    let mut limits = LuaLimits::default();
    limits.max_handler_time = Duration::from_secs(5);
    assert_stopped(limits, "while true do xmldef.sleep(1) end", "took more than 5s").await;
}

#[tokio::test]
async fn so_does_eating_memory() {
    let mut limits = LuaLimits::default();
    limits.max_turn_memory = 2 << 20;
    limits.max_turn_time = Duration::MAX;
    for body in [
        "local all = {} while true do all[#all + 1] = {} end",
        "local text = 'x' while true do text = text .. text end",
        "local text = ('x'):rep(1 << 30)",
        "leak = leak or {} while true do leak = { leak } end",
    ] {
        assert_stopped(limits, body, "not enough memory").await;
    }
    limits.max_turn_memory = LuaLimits::default().max_turn_memory;
    let recursion = "local function dive() return 1 + dive() end dive()";
    assert_stopped(limits, recursion, "stack overflow").await;
}
