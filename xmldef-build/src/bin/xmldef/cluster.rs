//! `xmldef cluster`: the nodes that a broker knows of.

use std::path::Path;

use xmldef_rt::cluster::{Broker, ClusterReport, NodeReport};

use crate::args::Cluster;
use crate::failure::Failure;
use crate::server::block_on;
use crate::terminal::printable;

const HEADINGS: [&str; 9] =
    ["NODE", "STAGE", "ROLES", "VERSION", "ENTITIES", "SESSIONS", "CONNECTIONS", "LOAD", "SPACES"];

/// What the command prints.
pub fn report(options: &Cluster, root: Option<&Path>) -> Result<String, Failure> {
    let broker = broker(options, root)?;
    let clusters = block_on(async {
        let clusters = match &options.name {
            Some(name) => broker.report(name).await.map(|cluster| vec![cluster]),
            None => broker.report_all().await,
        };
        clusters.map_err(|error| Failure::Input(printable(&error.to_string())))
    })?;
    if options.json {
        return Ok(printable(&serde_json::to_string(&clusters).map_err(Failure::input)?) + "\n");
    }
    if clusters.is_empty() {
        return Ok("the broker has no cluster\n".into());
    }
    Ok(Vec::from_iter(clusters.iter().map(table)).join("\n"))
}

fn broker(options: &Cluster, root: Option<&Path>) -> Result<Broker, Failure> {
    let mut broker = Broker::nats(&options.url);
    if let Some(path) = &options.credentials_file {
        broker = broker.credentials_file(path);
    }
    if let Some(path) = &options.nkey_file {
        let seed = std::fs::read_to_string(path).map_err(|error| {
            Failure::Input(format!("cannot read `{}`: {error}", path.display()))
        })?;
        broker = broker.nkey(seed.trim_start_matches('\u{feff}').trim());
    }
    if let Some(path) = root {
        broker = broker.root_certificate(path);
    }
    if let (Some(chain), Some(key)) = (&options.certificate, &options.key) {
        broker = broker.client_certificate(chain, key);
    }
    Ok(broker)
}

fn table(cluster: &ClusterReport) -> String {
    let name = printable(&cluster.name);
    let mut text = match cluster.nodes.len() {
        0 => return format!("cluster {name}: no node\n"),
        1 => format!("cluster {name}: 1 node\n"),
        count => format!("cluster {name}: {count} nodes\n"),
    };
    let mut rows = vec![HEADINGS.map(String::from)];
    rows.extend(cluster.nodes.iter().map(row));
    let mut widths = [0; HEADINGS.len()];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    for row in &rows {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| cell.to_owned() + &" ".repeat(width - cell.chars().count()));
        text += Vec::from_iter(cells).join("  ").trim_end();
        text.push('\n');
    }
    text
}

fn row(node: &NodeReport) -> [String; HEADINGS.len()] {
    let mut roles = Vec::new();
    for (has_role, role) in [
        (node.is_founder, "founder"),
        (node.has_world, "world"),
        (node.serves_clients, "clients"),
        (node.serves_servers, "servers"),
    ] {
        if has_role {
            roles.push(role.to_owned());
        }
    }
    roles.extend(node.targets.iter().map(|target| format!("target:{target}")));

    let mut spaces = node.spaces.clone();
    spaces.extend(node.numbered_spaces.iter().map(|number| format!("#{number}")));
    match node.instances {
        0 => {}
        1 => spaces.push("1 instance".into()),
        count => spaces.push(format!("{count} instances")),
    }
    let cells = [
        node.name.clone(),
        if node.is_renewing { node.stage } else { "silent" }.to_owned(),
        roles.join(","),
        node.version.clone(),
        node.entities.to_string(),
        node.sessions.to_string(),
        node.connections.to_string(),
        node.load.to_string(),
        spaces.join(", "),
    ];
    cells.map(|cell| if cell.is_empty() { "-".into() } else { printable(&cell) })
}
