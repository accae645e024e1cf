//! What a client can make the server spend its time on.

use std::sync::mpsc;

use tokio::time::Instant;
use xmldef_rt::Limits;
use xmldef_rt::connection::Answer;
use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::entity::{Pose, Refusal};
use xmldef_rt::lua::{LuaHost, LuaLimits, Script};
use xmldef_tests::plaza::DESCRIPTOR;
use xmldef_tests::plaza::entities::chest::Chest;

use super::*;

#[tokio::test(start_paused = true)]
async fn a_client_that_takes_much_time_waits_and_the_others_do_not() {
    let plaza = Plaza::new();
    let mut others = Vec::new();
    for _ in 0..30 {
        others.push(plaza.guest().await);
    }
    let greedy = plaza.guest().await;
    let start = Instant::now();
    let calls = [(); 3].map(|()| greedy.call::<routes::SquareWork>(&Number { value: 300 }));
    sleep(TICK).await;
    others[0].call::<routes::SquareWork>(&Number::default()).await.unwrap();
    assert!(start.elapsed() < Duration::from_millis(400));
    for call in calls {
        call.await.unwrap();
    }
    // The first two took 350 ms beyond the burst, which is paid at 50 ms a second.
    assert!((7..9).contains(&start.elapsed().as_secs()), "{:?}", start.elapsed());

    greedy.call::<routes::SquareWork>(&Number { value: 5000 }).await.unwrap();
    let refused = greedy.call::<routes::SquareWork>(&Number::default()).await;
    assert_eq!(refused.map_err(code), Err(Code::BUSY));
    assert!(plaza.server.stats().throttled > 0);
}

#[tokio::test(start_paused = true)]
async fn a_client_that_is_alone_may_take_all_the_time() {
    let plaza = Plaza::new();
    let alone = plaza.guest().await;
    let start = Instant::now();
    for _ in 0..20 {
        alone.call::<routes::SquareWork>(&Number { value: 100 }).await.unwrap();
    }
    assert_eq!(start.elapsed(), Duration::from_secs(2));
}

const SCRIPT: &str = r#"
local M = { xmldef = { on_disconnect = "gone", bindings = { ["Script.spin"] = "spin", ["Script.doze"] = "doze" } } }
function M.spin(_, request)
    if request.value == 1 then block() end
    if request.value == 2 then local hoard <const> = ("x"):rep(20000000); xmldef.sleep(0); request.value = #hoard end
    if request.value == 3 then tire(); xmldef.sleep(0.01); log("credited") end
    return request
end
function M.doze(_, crate) log("dozing"); xmldef.sleep(30); return { value = #crate.items } end
function M.gone(peer, reason) xmldef.sleep(1); log(("%s: %s"):format(peer:identity(), reason)) end
return M
"#;

/// A server with `SCRIPT`, whose `block` waits for the sender.
pub(super) fn scripted(log: &Log) -> (Server, mpsc::Sender<()>) {
    let host = LuaHost::new(&DescriptorRegistry::from_bytes(DESCRIPTOR).unwrap()).unwrap();
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    let blocking = log.clone();
    let block = host.lua().create_function(move |_, ()| {
        blocking.push("blocked");
        let outcome = released.lock().unwrap().recv_timeout(Duration::from_secs(20));
        blocking.push(format!("{outcome:?}"));
        Ok(())
    });
    host.lua().globals().set("block", block.unwrap()).unwrap();
    let logging = log.clone();
    let write = host.lua().create_function(move |_, line: String| {
        logging.push(line);
        Ok(())
    });
    host.lua().globals().set("log", write.unwrap()).unwrap();

    // It takes three seconds of a stopped clock, which a crowded server has the client pay for.
    let tire = host.lua().create_function(|_, ()| {
        let advance = std::pin::pin!(tokio::time::advance(Duration::from_secs(3)));
        let _ = advance.poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));
        Ok(())
    });
    host.lua().globals().set("tire", tire.unwrap()).unwrap();

    let notes = log.clone();
    let rust = Router::new()
        .on_call(routes::SquareLogin, |peer, request| {
            peer.authenticate("ann");
            async move { Ok(request) }
        })
        .on_call(routes::SquareBuy, |_, request| async move { Ok(request) })
        .on_call(routes::SquareStore, |_, _| pending())
        .on_call(routes::SquareFetch, |_, _| pending())
        .on_stream(routes::SquareDownload, |_, _, _| pending())
        .on_send(routes::SquareShout, |_, _| pending())
        .on_send(routes::SquareNote, move |_, _| {
            notes.push("note");
            async {}
        })
        .on_call(routes::SquareWork, |_, request| async move { Ok(request) });
    let mut limits = LuaLimits::default();
    limits.max_turn_time = Duration::from_secs(60);
    let lua = host.limits(limits).start(&Script::text("plaza.lua", SCRIPT), rust).unwrap();
    (Server::for_clients(handlers::contract(), lua.router()).unwrap(), release)
}

pub(super) async fn join(server: &Server) -> Peer<remote::Server> {
    let client = Client::new(handlers::contract(), Router::new());
    client.connect(crate::connection::pipe(server)).await.unwrap()
}

#[tokio::test]
async fn a_long_lua_turn_holds_up_no_thread_and_only_its_own_clients_later_requests() {
    let log = Log::default();
    let (server, release) = scripted(&log);
    let spinner = join(&server).await;
    let spin = spinner.call::<routes::ScriptSpin>(&Number { value: 1 });
    spinner.send::<routes::SquareNote>(&Number::default()).unwrap();
    while log.0.lock().unwrap().is_empty() {
        sleep(Duration::from_millis(1)).await;
    }
    join(&server).await.call::<routes::SquareWork>(&Number::default()).await.unwrap();
    assert_eq!(log.take(), ["blocked"]);
    release.send(()).unwrap();
    spin.await.unwrap();
    assert_eq!(log.take()[0], "Ok(())");
}

#[tokio::test(start_paused = true)]
async fn lua_handlers_that_wait_hold_only_their_clients_memory() {
    let log = Log::default();
    let (server, _) = scripted(&log);
    let other = join(&server).await;
    let hoarding = other.call::<routes::ScriptSpin>(&Number { value: 2 }).await;
    assert_eq!(hoarding.map_err(code), Err(Code::INTERNAL));
    other.call::<routes::SquareLogin>(&Number::default()).await.unwrap();
    assert_eq!(
        other.call::<routes::ScriptSpin>(&Number { value: 2 }).await.unwrap().value,
        20_000_000
    );

    let greedy = join(&server).await;
    let calls = [(); 20]
        .map(|()| greedy.call_raw(routes::SCRIPT_DOZE, &empty_items(10_000), Some(Duration::MAX)));
    sleep(Duration::from_secs(1)).await;
    let dozing = log.take().len();
    assert!((1..8).contains(&dozing), "{dozing}");
    assert!(server.memory() <= 16 << 20);

    for (number, call) in calls.into_iter().enumerate() {
        assert_eq!(matches!(call.await, Answer::Done(_)), number < dozing);
    }
}

#[tokio::test(start_paused = true)]
async fn entity_arguments_obey_the_body_limits() {
    let plaza = Plaza::with(|settings| settings.body = Limits::DEFAULT.with_max_memory(100_000));
    let mut player = plaza.player().await;
    for count in [500, 5000] {
        player.own().call(player::cell::Sort { arg0: vec![types::Item::default(); count] });
    }
    plaza.play(&mut [&mut player], 2).await;
    assert_eq!(plaza.game.log.take(), ["sorted 500"]);
    assert_eq!(player.log.take(), ["cell.sort Invalid"]);
}

#[tokio::test(start_paused = true)]
async fn entity_arguments_are_decoded_before_the_tick() {
    let plaza = Plaza::new();
    let player = plaza.player().await;
    player.own().call(player::cell::Sort { arg0: vec![types::Item::default(); 50_000] });
    sleep(TICK).await;
    let in_the_tick = allocation_counter::measure(|| plaza.state().tick());
    assert_eq!(plaza.game.log.take(), ["sorted 50000"]);
    assert!(in_the_tick.bytes_total < 100_000, "{in_the_tick:?}");
}

#[test]
fn a_method_that_calls_itself_twice_gets_a_share_of_each_tick_and_is_cut_off() {
    let mut settings = entity::Settings::default();
    assert_eq!(settings.max_caused_calls_per_tick, 4096);
    settings.max_caused_calls_waiting = 10_000;
    let mut table = Table::new(settings);
    let [runaway, other] = [table.join(0.0), table.join(0.0)];
    table.tick();
    table.own(0).call(player::cell::Split {});
    for tick in 1..=5 {
        let before = table.world.get(runaway).unwrap().cell.steps;
        table.own(1).call(player::cell::Sell { arg0: 1 });
        table.tick();
        let calls = table.world.get(runaway).unwrap().cell.steps - before;
        assert!(calls <= 4097 && (calls == 0) == (tick > 3), "{calls} in tick {tick}");
        assert_eq!(table.world.get(other).unwrap().base.gold, tick);
    }
    assert!(table.world.stats().undelivered_calls >= 9_999);
    table.own(0).call(player::cell::Split {});
    assert_eq!(table.tick(), [Err(Refusal::Busy)]);
}

#[test]
fn a_view_holds_the_nearest_of_a_crowd() {
    let mut settings = entity::Settings::default();
    settings.max_in_view = 10;
    let mut table = Table::new(settings);
    let viewer = table.join(0.0);
    let chests = Vec::from_iter((0..50).map(|x| {
        let chest =
            table.world.create(Chest { pose: Pose::at([x as f32, 0.0, 0.0]), ..Chest::default() });
        table.world.enter_space(chest, SPACE);
        chest.id()
    }));
    for (x, nearest) in [(0.0, &chests[..10]), (0.0, &chests[..10]), (49.0, &chests[40..])] {
        table.world.cell(viewer).unwrap().move_to([x, 0.0, 0.0]);
        table.tick();
        assert_eq!(
            Vec::from_iter(table.clients[0].all::<Chest>().map(|chest| chest.id())),
            nearest
        );
    }
    assert_eq!(table.world.stats().crowded_views, 3);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_large_request_leaves_its_thread_to_the_others() {
    let (has_started, mut started) = tokio::sync::mpsc::unbounded_channel();
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    let router = Router::new()
        .on_call(routes::SquareStore, move |_, _| {
            has_started.send(()).unwrap();
            let outcome = released.lock().unwrap().recv_timeout(Duration::from_secs(20));
            async move { Ok(Number { value: outcome.is_ok().into() }) }
        })
        .on_call(routes::SquareWork, |_, request| async move { Ok(request) })
        .on_call(routes::SquareLogin, |_, _| pending())
        .on_call(routes::SquareBuy, |_, _| pending())
        .on_call(routes::SquareFetch, |_, _| pending())
        .on_call(routes::ScriptSpin, |_, _| pending())
        .on_call(routes::ScriptDoze, |_, _| pending())
        .on_stream(routes::SquareDownload, |_, _, _| pending())
        .on_send(routes::SquareShout, |_, _| pending())
        .on_send(routes::SquareNote, |_, _| pending())
        .merge(Gateway::new().router());
    let server = Server::for_clients(handlers::contract(), router).unwrap();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(server.serve_tcp(listener));
    let client = Client::new(handlers::contract(), Router::new());
    let loud = client.connect_tcp(address).await.unwrap();
    let quiet = client.connect_tcp(address).await.unwrap();

    let large = Crate { items: vec![Default::default(); 20_000] };
    let stored = loud.call::<routes::SquareStore>(&large);
    started.recv().await.unwrap();
    quiet.call::<routes::SquareWork>(&Number::default()).await.unwrap();
    release.send(()).unwrap();
    assert_eq!(stored.await.unwrap().value, 1);
}

#[tokio::test(start_paused = true)]
async fn a_lua_handler_that_its_throttle_pauses_still_finishes() {
    let log = Log::default();
    let (server, _) = scripted(&log);
    let mut crowd = Vec::new();
    for _ in 0..5 {
        crowd.push(join(&server).await);
    }
    let start = Instant::now();
    let request = xmldef_rt::Message::encode_to_vec(&Number { value: 3 });
    let timeout = Some(Duration::from_secs(3600));
    let _ = crowd[0].call_raw(routes::SCRIPT_SPIN, &request, timeout).await;
    assert!(start.elapsed() > LuaLimits::default().max_handler_time);
    assert_eq!(log.take(), ["credited"]);
}
