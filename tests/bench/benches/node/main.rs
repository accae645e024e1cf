//! A whole node under a thousand clients on loopback TCP, on SQLite and on the PostgreSQL of `XMLDEF_POSTGRES`.
//!
//! Each run has a server of its own: this program again, so that its memory can be read from `/proc`.
//! Words on the command line choose the runs whose names contain one. `soak` runs only when it is named.

mod database;
mod game;
mod players;
mod recorder;
mod server;
mod world_alone;

#[allow(missing_docs)]
mod schema {
    xmldef_macros::include_xmldef!("schema/realm/manifest.xml");
}

use std::env;
use std::error::Error;
use std::time::Duration;

use tokio::time::sleep;

use database::Database;
use game::Variant;
use players::{Crowd, Stay};
use server::{Figures, ServerProcess};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const WARM_UP: Duration = Duration::from_secs(3);
const MEASURED: Duration = Duration::from_secs(15);
const SOAK_MINUTES: u32 = 10;

fn main() -> Outcome {
    rlimit::increase_nofile_limit(8192)?;
    if let Ok(url) = env::var(server::DATABASE_VARIABLE) {
        return server::run(&url);
    }
    let words = Vec::from_iter(env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    if words.iter().any(|word| word == "soak") {
        runtime.block_on(soak())
    } else {
        runtime.block_on(compare(&words))
    }
}

async fn compare(words: &[String]) -> Outcome {
    let undoing = world_alone::cost_of_undoing();
    let [no_timers, idle_timers] = world_alone::quiet_ticks();
    println!("Turns add {undoing:.2?} to the rules of a tick.");
    println!("A quiet tick takes {no_timers:.0?}, and {idle_timers:.0?} with the idle timers.\n");

    println!(
        "| Run | Tick | Tick, p99 | Checkpoints | Undoing | Rows a second | Write | Lag, p99 | Top ten, idle | Top ten | Cores | Peak memory |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    let postgres = env::var("XMLDEF_POSTGRES").ok();
    for (engine, server_url) in [("SQLite", None), ("PostgreSQL", postgres.as_deref())] {
        for variant in Variant::ALL {
            let name = format!("{engine}{}", variant.suffix());
            if !words.is_empty() && !words.iter().any(|word| name.contains(word)) {
                continue;
            }
            if engine == "PostgreSQL" && server_url.is_none() {
                println!("| {name}: not run, as `XMLDEF_POSTGRES` is not set |");
                continue;
            }
            let database = Database::create(server_url).await?;
            let figures = measure(&database, variant).await;
            database.remove().await?;
            print_row(&name, &figures?, undoing);
        }
    }
    Ok(())
}

async fn measure(database: &Database, variant: Variant) -> Outcome<Figures> {
    let mut server = ServerProcess::start(&database.url, variant)?;
    let crowd = Crowd::log_in(&server.address, Stay::ForEver).await?;
    sleep(WARM_UP).await;
    server.figures()?;
    sleep(MEASURED).await;
    let figures = server.figures()?;
    let tally = crowd.leave()?;
    server.stop()?;
    eprintln!(
        "{} ticks; a client sees {} entities; {} answers",
        figures.ticks, tally.mean_in_view, tally.answers
    );
    Ok(figures)
}

fn print_row(name: &str, figures: &Figures, undoing: Duration) {
    let milliseconds = |seconds: f64| format!("{:.1} ms", seconds * 1e3);
    let percent = |share: f64| format!("{:.1}%", share * 100.0);
    let cells = [
        milliseconds(figures.tick),
        milliseconds(figures.tick_p99),
        percent(figures.checkpoint_share),
        percent(undoing.as_secs_f64() / figures.tick),
        format!("{:.0}", figures.rows_a_second),
        milliseconds(figures.write),
        milliseconds(figures.lag_p99),
        milliseconds(figures.idle_top_ten),
        milliseconds(figures.top_ten),
        format!("{:.2}", figures.cores),
        format!("{:.0} MiB", figures.peak_mebibytes),
    ];
    println!("| {name} | {} |", cells.join(" | "));
}

async fn soak() -> Outcome {
    let database = Database::create(None).await?;
    let mut server = ServerProcess::start(&database.url, Variant::Plain)?;
    let crowd = Crowd::log_in(&server.address, Stay::AWhile).await?;
    println!("| Minute | Logins | Sessions | Ticks | Memory |\n|--:|--:|--:|--:|--:|");
    for minute in 1..=SOAK_MINUTES {
        sleep(Duration::from_secs(60)).await;
        let Figures { sessions, ticks, mebibytes, .. } = server.figures()?;
        println!("| {minute} | {} | {sessions} | {ticks} | {mebibytes:.1} MiB |", crowd.logins());
    }
    crowd.leave()?;
    server.stop()?;
    database.remove().await
}

fn percentile(samples: &[f64], percent: usize) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() * percent / 100]
}
