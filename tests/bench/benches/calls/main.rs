//! Calls over loopback TCP, beside tonic.
//!
//! Each server is this program again, in a process of its own, so that its memory can be
//! read from `/proc`. Server and clients have one thread each.

mod over_tonic;
mod over_xmldef;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tokio::net::TcpListener;
use tokio::task::JoinSet;

const ROUNDS: usize = 3;
const WARM_UP: Duration = Duration::from_millis(500);
const MEASURED: Duration = Duration::from_secs(2);

/// One connection, on which a `MoveRequest` is echoed.
trait Caller: Send + Sized + 'static {
    const NAME: &'static str;

    fn connect(address: &str) -> impl Future<Output = Self>;
    fn echo(&mut self, entity_id: u64) -> impl Future<Output = u64> + Send;
}

struct Figures {
    calls_a_second: f64,
    p99: Duration,
    bytes_a_connection: u64,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    rlimit::increase_nofile_limit(4096).unwrap();
    if let Ok(library) = std::env::var("XMLDEF_BENCH_SERVER") {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        println!("{}", listener.local_addr().unwrap());
        return if library == "tonic" {
            over_tonic::serve(listener).await
        } else {
            over_xmldef::serve(listener).await
        };
    }
    println!("| clients | library | calls a second | p99, ms | server KiB a connection | ratio |");
    println!("|--:|---|--:|--:|--:|--:|");
    for clients in [100, 1000] {
        let mut ours = Vec::new();
        let mut theirs = Vec::new();
        for _ in 0..ROUNDS {
            ours.push(round::<over_xmldef::Connection>(clients).await);
            theirs.push(round::<over_tonic::Connection>(clients).await);
        }
        let [ours, theirs] = [ours, theirs].map(|mut rounds| {
            rounds.sort_by(|a, b| a.calls_a_second.total_cmp(&b.calls_a_second));
            rounds.swap_remove(ROUNDS / 2)
        });
        for (library, Figures { calls_a_second, p99, bytes_a_connection }) in
            [("xmldef", &ours), ("tonic", &theirs)]
        {
            let p99 = p99.as_secs_f64() * 1e3;
            let memory = *bytes_a_connection as f64 / 1024.0;
            let ratio = calls_a_second / theirs.calls_a_second;
            println!(
                "| {clients} | {library} | {calls_a_second:.0} | {p99:.1} | {memory:.1} | {ratio:.2} |"
            );
        }
    }
}

/// Each client has one call in flight at all times.
async fn round<C: Caller>(clients: u64) -> Figures {
    let mut server = Command::new(std::env::current_exe().unwrap());
    let mut server =
        server.env("XMLDEF_BENCH_SERVER", C::NAME).stdout(Stdio::piped()).spawn().unwrap();
    let address = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    // The first call pages in the server's code, which is no connection's memory.
    C::connect(&address).await.echo(1).await;
    let idle = resident_bytes(server.id());

    let mut connections = Vec::new();
    for _ in 0..clients {
        connections.push(C::connect(&address).await);
    }
    let start = Instant::now() + WARM_UP;
    let tasks: JoinSet<_> =
        connections.into_iter().map(|connection| call_away(connection, start)).collect();
    let finished = tasks.join_all().await;
    let busy = resident_bytes(server.id());
    server.kill().and_then(|()| server.wait()).unwrap();

    let mut latencies: Vec<_> = finished.into_iter().flat_map(|(_, latencies)| latencies).collect();
    latencies.sort();
    Figures {
        calls_a_second: latencies.len() as f64 / MEASURED.as_secs_f64(),
        p99: latencies[latencies.len() * 99 / 100],
        bytes_a_connection: busy.saturating_sub(idle) / clients,
    }
}

/// Returns the connection, so that it stays open, and the latency of each call after `start`.
async fn call_away<C: Caller>(mut connection: C, start: Instant) -> (C, Vec<Duration>) {
    let mut latencies = Vec::new();
    for entity_id in 1 << 20.. {
        let before = Instant::now();
        if before > start + MEASURED {
            break;
        }
        assert_eq!(connection.echo(entity_id).await, entity_id);
        if before >= start {
            latencies.push(before.elapsed());
        }
    }
    (connection, latencies)
}

fn resident_bytes(process: u32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<u64>().unwrap() * 1024
}
