//! A game server, and a bot that plays on it.

mod bot;
mod rules;
mod server;
#[cfg(test)]
mod tests;

mod protocol {
    xmldef_macros::include_xmldef!("protocol/manifest.xml");
}

use clap::{Parser, Subcommand};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Arguments {
    /// Where the server listens
    #[arg(long, global = true, default_value = "127.0.0.1:7777")]
    address: String,
    /// Where the server saves the game
    #[arg(long, global = true, value_name = "URL", default_value = "sqlite:game.sqlite")]
    database: String,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server until Ctrl-C (the default)
    Serve,
    /// Log in, walk, and dig until tired
    Bot { name: String, password: String },
}

#[tokio::main]
async fn main() -> Outcome {
    tracing_subscriber::fmt::init();
    let Arguments { address, database, command } = Arguments::parse();
    match command.unwrap_or(Command::Serve) {
        Command::Serve => server::run(&address, &database).await,
        Command::Bot { name, password } => bot::play(&address, name, password).await,
    }
}
