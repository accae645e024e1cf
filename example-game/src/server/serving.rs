//! The command `serve`: the game as a lone node, or as one of a cluster.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::sync::Notify;
use xmldef_rt::cluster::{Broker, Cluster};
use xmldef_rt::node::{self, Node};

use super::{game, page, routes};
use crate::{ADDRESS, Outcome};

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value = ADDRESS)]
    address: String,
    /// Join the cluster at this NATS broker, whose nodes all have the same database. Commas separate several URLs
    #[arg(long, value_name = "URL")]
    nats: Option<String>,
    /// How long this node may be silent before the others take it for dead
    #[arg(long, value_name = "SECONDS", default_value_t = 15, requires = "nats")]
    lease: u64,
    /// Start no bots when someone opens the page
    #[arg(long)]
    no_bots: bool,
}

/// Runs the game until Ctrl-C or SIGTERM, and then hands it to the other nodes or saves it.
pub async fn serve(options: &Options, database: &str) -> Outcome {
    let cannot_listen = |error| format!("cannot listen on {}: {error}", options.address);
    let listener = TcpListener::bind(&options.address).await.map_err(cannot_listen)?;
    let address = listener.local_addr()?;

    let node = start(options, address, database).await?;
    let page_opened = Arc::new(Notify::new());
    node.listen_on(&page::add_to(routes(&node)?, page_opened.clone()), listener);
    if !options.no_bots {
        tokio::spawn(page::keep_company(node.clone(), address, page_opened));
    }
    let running = node.run();
    // One write, so that a script may close the pipe after the first line.
    let banner = format!("serving on {address}\nplay at http://{}/\n", page::local(address));
    print!("{banner}");
    Ok(running.await?)
}

async fn start(options: &Options, address: SocketAddr, database: &str) -> node::Result<Node> {
    let Some(nats) = &options.nats else {
        return game().start(database).await;
    };
    let cluster = Cluster::new(Broker::nats(nats))
        .node_name(address.to_string())
        .lease(Duration::from_secs(options.lease));
    game().join(cluster, database).await
}
