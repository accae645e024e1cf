//! The server's process: a node with default settings on two threads.
//!
//! It prints its address. For each line of input it then prints the figures since the last, and at the end of input it stops.

use std::io::{self, BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};
use xmldef_rt::entity::{Ref, World};
use xmldef_rt::node::{self, Node};
use xmldef_rt::tokio::Router;

use crate::game::{self, FIELD, MONSTERS, Variant};
use crate::recorder::Samples;
use crate::schema::entities::avatar::{Avatar, Property};
use crate::schema::{DESCRIPTOR, handlers, routes};
use crate::{Outcome, percentile};

pub const DATABASE_VARIABLE: &str = "XMLDEF_BENCH_SERVER";

const TOP_TEN: &str = "top_ten_seconds";
/// No multiple of the tick, so that the queries meet each of its phases.
const QUERY_PAUSE: Duration = Duration::from_millis(237);

/// Times are in seconds, and are medians unless their names say otherwise.
#[derive(Deserialize, Serialize)]
pub struct Figures {
    pub ticks: usize,
    pub tick: f64,
    pub tick_p99: f64,
    pub checkpoint_share: f64,
    pub rows_a_second: f64,
    pub write: f64,
    pub lag_p99: f64,
    pub idle_top_ten: f64,
    pub top_ten: f64,
    pub sessions: f64,
    pub cores: f64,
    pub mebibytes: f64,
    pub peak_mebibytes: f64,
}

pub struct ServerProcess {
    pub address: String,
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl ServerProcess {
    pub fn start(url: &str, variant: Variant) -> Outcome<Self> {
        let mut command = Command::new(env::current_exe()?);
        command.env(DATABASE_VARIABLE, url).arg(variant.suffix());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut lines = BufReader::new(child.stdout.take().ok_or("no pipe")?).lines();
        let address = lines.next().ok_or("the server has not started")??;
        Ok(Self { address, child, lines })
    }

    /// The figures since the last call.
    pub fn figures(&mut self) -> Outcome<Figures> {
        writeln!(self.child.stdin.as_mut().ok_or("no pipe")?)?;
        Ok(serde_json::from_str(&self.lines.next().ok_or("the server has ended")??)?)
    }

    pub fn stop(mut self) -> Outcome {
        if !self.child.wait()?.success() {
            return Err("the server has not stopped cleanly".into());
        }
        Ok(())
    }
}

pub fn run(url: &str) -> Outcome {
    let suffix = env::args().nth(1).unwrap_or_default();
    let variant = Variant::ALL.into_iter().find(|variant| variant.suffix() == suffix);
    let samples = Samples::default();
    metrics::set_global_recorder(samples.clone())?;
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;

    let builder = Node::builder(game::world(), DESCRIPTOR)
        .place(|world, avatar: Ref<Avatar>| world.enter_space(avatar, FIELD));
    let node = runtime.block_on(builder.start(url))?;
    let idle_top_ten = runtime.block_on(median_top_ten(&node))?;
    runtime.block_on(populate(&node, variant.ok_or("no such variant")?))?;
    let server = node.server(handlers::contract(), router(&node))?;
    println!("{}", runtime.block_on(node.listen(&server, "127.0.0.1:0"))?);
    let querying = runtime.spawn(keep_querying(node.clone()));

    let mut start = (Instant::now(), ProcessTime::now());
    for _ in io::stdin().lines() {
        let figures = figures_since(start, &samples, idle_top_ten)?;
        println!("{}", serde_json::to_string(&figures)?);
        start = (Instant::now(), ProcessTime::now());
    }
    querying.abort();
    let stats = runtime.block_on(node.read(World::stats))?;
    assert_eq!([stats.undone_turns, stats.undelivered_calls], [0, 0]);
    Ok(runtime.block_on(node.stop())?)
}

async fn populate(node: &Node, variant: Variant) -> node::Result {
    let mut creations = tokio::task::JoinSet::new();
    for number in 0..MONSTERS {
        let node = node.clone();
        let monster = game::new_monster(number);
        creations.spawn(async move {
            if variant == Variant::StoredMonsters {
                node.create(monster, |world, monster| {
                    world.keep_live(monster, true);
                    game::release(world, monster);
                    node::Result::Ok(())
                })
                .await
            } else {
                node.turn(|world| {
                    let monster = world.create(monster);
                    game::release(world, monster);
                    Ok(())
                })
                .await
            }
        });
    }
    for outcome in creations.join_all().await {
        outcome?;
    }
    node.turn(move |world| {
        if variant == Variant::IdleTimers {
            game::start_idle_timers(world);
        }
        Ok(())
    })
    .await
}

fn router(node: &Node) -> Router {
    let node = node.clone();
    Router::new().on_call(routes::RealmLogin, move |peer, account| {
        let node = node.clone();
        async move {
            let avatar = game::new_avatar(account.value);
            node.attach_or_create(&peer, Property::Name(avatar.cell.name.clone()), avatar).await?;
            Ok(account)
        }
    })
}

async fn time_top_ten(node: &Node) -> node::Result<f64> {
    let start = Instant::now();
    let ladder = node.query::<Avatar>().descending(Property::Score).select(Property::Name);
    assert_eq!(ladder.fetch(10).await?.rows.len(), 10);
    Ok(start.elapsed().as_secs_f64())
}

async fn median_top_ten(node: &Node) -> node::Result<f64> {
    let mut times = Vec::new();
    for _ in 0..51 {
        times.push(time_top_ten(node).await?);
    }
    Ok(percentile(&times, 50))
}

async fn keep_querying(node: Node) {
    loop {
        let time = time_top_ten(&node).await.expect("the query runs");
        metrics::histogram!(TOP_TEN).record(time);
        tokio::time::sleep(QUERY_PAUSE).await;
    }
}

fn figures_since(
    (start, cpu_start): (Instant, ProcessTime),
    samples: &Samples,
    idle_top_ten: f64,
) -> Outcome<Figures> {
    let seconds = start.elapsed().as_secs_f64();
    let samples = samples.take();
    let sum = |name: &str| samples[name].iter().sum::<f64>();
    let ticks = &samples["xmldef_tick_seconds"];
    Ok(Figures {
        ticks: ticks.len(),
        tick: percentile(ticks, 50),
        tick_p99: percentile(ticks, 99),
        checkpoint_share: sum("xmldef_checkpoint_take_seconds") / sum("xmldef_tick_seconds"),
        rows_a_second: sum("xmldef_checkpoint_rows_total") / seconds,
        write: percentile(&samples["xmldef_checkpoint_write_seconds"], 50),
        lag_p99: percentile(&samples["xmldef_checkpoint_lag_seconds"], 99),
        idle_top_ten,
        top_ten: percentile(&samples[TOP_TEN], 50),
        sessions: percentile(&samples["xmldef_sessions"], 50),
        cores: cpu_start.elapsed().as_secs_f64() / seconds,
        mebibytes: mebibytes("VmRSS:")?,
        peak_mebibytes: mebibytes("VmHWM:")?,
    })
}

fn mebibytes(field: &str) -> Outcome<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let value = status.lines().find_map(|line| line.strip_prefix(field)).ok_or("no such field")?;
    Ok(value.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}
