//! A small game: a server that is a schema and its rules, and its clients.

mod client;
mod server;

mod protocol {
    xmldef_macros::include_xmldef!("protocol/manifest.xml");
}

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing_subscriber::filter::LevelFilter;

use client::{bots, watch};

type Error = Box<dyn std::error::Error + Send + Sync>;
type Outcome<T = ()> = Result<T, Error>;

const PASSWORD: &str = "open sesame";
const ADDRESS: &str = "127.0.0.1:7777";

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
    /// Run the server and its page until Ctrl-C or SIGTERM. Any account may log in, with the password "open sesame"
    Serve(server::Options),
    /// Play on a running server, as the accounts bot1, bot2, …
    Bots {
        /// Repeat it, or use commas, to spread the bots over the gateways of a cluster
        #[arg(long, default_value = ADDRESS, value_delimiter = ',')]
        address: Vec<String>,
        #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..=500))]
        count: u16,
        /// How many monsters each bot loots before it leaves
        #[arg(long, default_value_t = 10)]
        hunts: u32,
        /// Do not hunt, but have each bot accept this many offers, and go in and out of dungeons
        #[arg(long, conflicts_with = "hunts")]
        trades: Option<u64>,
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
        Some(Command::Serve(options)) => server::serve(&options, &database).await,
        Some(Command::Bots { address, count, hunts, trades }) => match trades {
            Some(trades) => bots::play(&address, count, trades, 0).await,
            None => bots::play(&address, count, 0, hunts).await,
        },
        Some(Command::Watch { address, frames }) => watch::run(&address, frames).await,
    };
    if let Err(error) = outcome {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

async fn demo(database: &str) -> Outcome {
    let node = server::game().start(database).await?;
    let server = server::routes(&node)?;
    let address = node.listen(&server, "127.0.0.1:0").await?;
    bots::play(&[address.to_string()], 3, 1, 1).await?;
    node.stop().await?;
    println!("the server's guards stopped {} invalid message(s)", server.stats().invalid);
    println!("the bots are saved, so another run goes on from here");
    Ok(())
}
