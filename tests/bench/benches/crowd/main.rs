//! A thousand honest clients over loopback TCP, beside one that tries to hurt them.
//!
//! Each run has a server of its own: this program again, so that its memory can be read from `/proc`.
//! Arguments choose runs by a part of their names.

mod attacks;
mod players;
mod server;

#[allow(missing_docs)]
mod schema {
    xmldef_macros::include_xmldef!("../schemas/plaza/manifest.xml");
}

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::{Barrier, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinSet;

use attacks::Attack;
use players::{Outcome, Player};

const PLAYERS: u32 = 1000;
/// Each player sees, and shouts to, the others of one room.
const ROOM: u32 = 100;
const TICK: Duration = Duration::from_millis(50);
const WARM_UP: Duration = Duration::from_secs(1);
const MEASURED: Duration = Duration::from_secs(10);

#[derive(Clone)]
struct Addresses {
    tcp: String,
    websocket: String,
}

struct Figures {
    /// In milliseconds: the p99 of Rust calls, Lua calls and entity calls, and the tick's median and p99.
    times: [f64; 5],
    slowest_call: Duration,
    peak_mebibytes: f64,
    /// Honest clients that were dropped, or had a call refused.
    hurt: usize,
}

fn main() {
    rlimit::increase_nofile_limit(8192).unwrap();
    if std::env::var_os("XMLDEF_BENCH_SERVER").is_some() {
        return server::run();
    }
    let chosen =
        Vec::from_iter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    println!(
        "| One client | Rust call, p99 | Lua call, p99 | Entity call, p99 | Tick | Tick, p99 | Slowest call | Peak memory | Hurt |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    let mut calm_runs = [(); 3].map(|()| run(None));
    let calm = [0, 1, 2, 3, 4].map(|column| {
        calm_runs.sort_by(|a, b| a.times[column].total_cmp(&b.times[column]));
        calm_runs[1].times[column]
    });
    print_row("Nothing", calm.map(|time| format!("{time:.1} ms")), &calm_runs[1]);
    for attack in attacks::ALL {
        if chosen.is_empty() || chosen.iter().any(|part| attack.name.contains(part)) {
            let figures = run(Some(attack));
            let ratios = std::array::from_fn(|column| figures.times[column] / calm[column]);
            print_row(attack.name, ratios.map(|ratio| format!("{ratio:.2}×")), &figures);
        }
    }
}

fn print_row(name: &str, cells: [String; 5], figures: &Figures) {
    println!(
        "| {name} | {} | {} ms | {:.0} MiB | {} |",
        cells.join(" | "),
        figures.slowest_call.as_millis(),
        figures.peak_mebibytes,
        figures.hurt
    );
}

fn runtime() -> Runtime {
    Builder::new_current_thread().enable_all().build().unwrap()
}

fn run(attack: Option<&'static Attack>) -> Figures {
    let mut server = Command::new(std::env::current_exe().unwrap());
    server.env("XMLDEF_BENCH_SERVER", "1").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = server.spawn().unwrap();
    let mut commands = server.stdin.take().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let addresses = Addresses { tcp: lines.next().unwrap(), websocket: lines.next().unwrap() };

    let all_in = Barrier::new((PLAYERS / ROOM) as usize + 1);
    let start = OnceLock::new();
    let outcomes = thread::scope(|scope| {
        let mut rooms = Vec::new();
        for first in (0..PLAYERS).step_by(ROOM as usize) {
            let room = play_in_room(first, &addresses.tcp, &all_in, &start);
            rooms.push(scope.spawn(|| runtime().block_on(room)));
        }
        all_in.wait();
        let start = *start.get_or_init(|| Instant::now() + WARM_UP);
        thread::sleep(WARM_UP);
        writeln!(commands, "start").unwrap();
        if let Some(attack) = attack {
            runtime().block_on(async {
                let _ = tokio::time::timeout(MEASURED, (attack.run)(addresses.clone())).await;
            });
        }
        thread::sleep((start + MEASURED).saturating_duration_since(Instant::now()));
        writeln!(commands, "stop").unwrap();
        Vec::from_iter(rooms.into_iter().flat_map(|room| room.join().unwrap()))
    });
    let [tick, slow_tick, peak_mebibytes] =
        [(); 3].map(|()| lines.next().unwrap().parse().unwrap());
    server.kill().and_then(|()| server.wait()).unwrap();

    let [rust, lua, entity] = [0, 1, 2].map(|kind| {
        let latencies = outcomes.iter().flat_map(|outcome| outcome.latencies[kind].iter().copied());
        percentile(latencies.collect(), 99)
    });
    let hurt = outcomes.iter().filter(|outcome| outcome.is_hurt).count();
    let latencies = outcomes.iter().flat_map(|outcome| outcome.latencies.concat());
    let slowest_call = latencies.max().unwrap();
    Figures { times: [rust, lua, entity, tick, slow_tick], slowest_call, peak_mebibytes, hurt }
}

/// Each room has a thread, or the time that its clients take to read would count as the others' latency.
async fn play_in_room(
    first: u32,
    address: &str,
    all_in: &Barrier,
    start: &OnceLock<Instant>,
) -> Vec<Outcome> {
    let mut players = Vec::new();
    for number in first..first + ROOM {
        players.push(Player::log_in(address, number).await);
    }
    all_in.wait();
    let start = *start.wait();
    JoinSet::from_iter(players.into_iter().map(|player| player.play(start))).join_all().await
}

/// In milliseconds.
fn percentile(mut times: Vec<Duration>, percent: usize) -> f64 {
    times.sort();
    times[times.len() * percent / 100].as_secs_f64() * 1e3
}
