//! A small game: a server with Rust and Lua handlers, live entities and a database, and its clients.

mod client;
mod server;

mod protocol {
    xmldef_macros::include_xmldef!("protocol/manifest.xml");
}

use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, Subcommand};
use tracing_subscriber::filter::LevelFilter;

use client::{bots, watch};
use server::Running;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const PASSWORD: &str = "open sesame";
const ADDRESS: &str = "127.0.0.1:7777";
const TICK: Duration = Duration::from_millis(50);

/// How near one must be to strike or to loot.
const REACH: f32 = 3.0;

/// With no command, runs a server and three bots on loopback, prints a summary and exits.
#[derive(Parser)]
struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Where the server saves: a file, or a sqlite:, postgres: or mysql: URL
    #[arg(long, global = true, value_name = "URL", default_value = "example-game.sqlite")]
    database: String,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server until Ctrl-C or SIGTERM
    Serve {
        #[arg(long, default_value = ADDRESS)]
        address: String,
    },
    /// Play on a running server
    Bots {
        #[arg(long, default_value = ADDRESS)]
        address: String,
        #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..=500))]
        count: u16,
        /// How many monsters each bot loots before it leaves
        #[arg(long, default_value_t = 10)]
        hunts: u32,
    },
    /// Join a running server, and draw what is in view until Ctrl-C
    Watch {
        #[arg(long, default_value = ADDRESS)]
        address: String,
        /// Stop after this many pictures
        #[arg(long)]
        frames: Option<u32>,
    },
}

#[tokio::main]
async fn main() -> ExitCode {
    tracing_subscriber::fmt().with_max_level(LevelFilter::WARN).with_writer(std::io::stderr).init();
    let Args { command, database } = Args::parse();
    let outcome = match command {
        None => demo(&database).await,
        Some(Command::Serve { address }) => serve(&address, &database).await,
        Some(Command::Bots { address, count, hunts }) => bots::play(&address, count, hunts).await,
        Some(Command::Watch { address, frames }) => watch::run(&address, frames).await,
    };
    outcome
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

async fn demo(database: &str) -> Outcome {
    let server = Running::start("127.0.0.1:0", database).await?;
    bots::play(&server.address, 3, 1).await?;
    println!("the server's guards stopped {} invalid message(s)", server.stop().await?.invalid);
    println!("the bots are saved, so another run goes on from here");
    Ok(())
}

async fn serve(address: &str, database: &str) -> Outcome {
    let server = Running::start(address, database).await?;
    println!("any account may log in, with the password \"{PASSWORD}\"");
    tokio::select! {
        outcome = tokio::signal::ctrl_c() => outcome?,
        outcome = termination() => outcome?,
    }
    server.stop().await.map(drop)
}

/// How a service manager asks a server to stop.
async fn termination() -> std::io::Result<()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        signal(SignalKind::terminate())?.recv().await;
        Ok(())
    }
    #[cfg(not(unix))]
    std::future::pending().await
}
