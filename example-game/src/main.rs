//! A small game: a server with Rust and Lua handlers, and bots that play on it.

mod bots;
mod server;

mod protocol {
    xmldef_macros::include_xmldef!("protocol/manifest.xml");
}

use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, Subcommand};
use tokio::net::TcpListener;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const PASSWORD: &str = "open sesame";
const ADDRESS: &str = "127.0.0.1:7777";
const GRACE: Duration = Duration::from_secs(3);

/// With no command, runs a server and three bots on loopback, prints a summary and exits.
#[derive(Parser)]
struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server until Ctrl-C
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
    },
}

#[tokio::main]
async fn main() -> ExitCode {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let outcome = match Args::parse().command {
        None => demo().await,
        Some(Command::Serve { address }) => serve(&address).await,
        Some(Command::Bots { address, count }) => bots::play(&address, count.into()).await,
    };
    outcome
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

async fn demo() -> Outcome {
    let (server, address) = start("127.0.0.1:0").await?;
    bots::play(&address, 3).await?;
    server.shutdown(GRACE).await;
    println!("the server's guards stopped {} invalid message(s)", server.stats().invalid);
    Ok(())
}

async fn serve(address: &str) -> Outcome {
    let (server, _) = start(address).await?;
    println!("any account may log in, with the password \"{PASSWORD}\"");
    tokio::signal::ctrl_c().await?;
    server.shutdown(GRACE).await;
    Ok(())
}

async fn start(address: &str) -> Outcome<(xmldef_rt::tokio::Server, String)> {
    let server = server::new()?;
    let listener = TcpListener::bind(address)
        .await
        .map_err(|error| format!("cannot listen on {address}: {error}"))?;
    let address = listener.local_addr()?.to_string();
    tokio::spawn(server.serve_tcp(listener));
    println!("serving on {address}");
    Ok((server, address))
}
