//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};

/// Compiles game protocols and entities written in XML.
///
/// INPUT is a manifest, an entities.xml, a descriptor.debug.json or descriptor.bin, the folder that
/// `compile` wrote, or the address of a server that shares its descriptor: HOST:PORT, or a tls://,
/// ws:// or wss:// URL.
#[derive(Parser)]
#[command(name = "xmldef", version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    /// At a tls:// or wss:// address, trust the certificates in this PEM file and not the system's
    #[arg(long, global = true, value_name = "FILE")]
    pub root: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Make a new project that builds and runs
    Init {
        /// The project's folder
        dir: PathBuf,
        /// What to start from
        #[arg(long, value_enum, default_value_t = Template::Messages)]
        template: Template,
        /// Depend on xmldef at this git URL
        #[arg(long, value_name = "URL", conflicts_with = "path")]
        git: Option<String>,
        /// Depend on this checkout of xmldef
        #[arg(long, value_name = "DIR")]
        path: Option<PathBuf>,
    },
    /// Write a schema from files in another language
    #[command(subcommand)]
    Import(Import),
    /// Report every error and warning, and write nothing
    Check {
        /// A manifest, an entities.xml, a descriptor or its folder, or a server's address
        input: PathBuf,
        /// Exit with 1 if there is a warning
        #[arg(long)]
        deny_warnings: bool,
    },
    /// Write the descriptor package
    Compile {
        /// A manifest, an entities.xml, a descriptor or its folder, or a server's address
        input: PathBuf,
        /// The folder to write to
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// Whom the package is for. The default is full, unless INPUT is a client profile
        #[arg(long, value_enum, ignore_case = true)]
        profile: Option<Profile>,
    },
    /// Write source files
    Generate {
        /// What to write
        #[arg(ignore_case = true)]
        target: Target,
        /// A manifest, an entities.xml, a descriptor or its folder, or a server's address
        input: PathBuf,
        /// The folder to write to. Without it, sql is printed
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// For rust: serde=true, views=true, runtime=PATH, derive[.SCOPE]=A,B, attribute[.SCOPE]=#[..], map.STRUCT=TYPE
        ///
        /// For unity-csharp: namespace_override, output_root, runtime_namespace, dto_style=class|struct,
        /// and emit_handler_interface, emit_partial_stubs, emit_route_constants=true|false
        #[arg(short = 'O', value_name = "KEY=VALUE", value_parser = key_and_value)]
        options: Vec<(String, String)>,
    },
    /// Turn JSON on standard input into a message's bytes
    Encode(Conversion),
    /// Turn a message's bytes on standard input into JSON
    Decode(Conversion),
    /// Ask a running server for its client descriptor, then call it
    Call(Call),
    /// Print what a client of a running server sees: entities, their changes and calls, and pushes
    Watch(Watch),
    /// List the nodes of each cluster on a NATS broker, with their spaces and load
    Cluster(Cluster),
    /// List what has changed between two versions, and exit with 1 if any of it is breaking
    Diff {
        /// The earlier version: a manifest, an entities.xml, a descriptor or its folder, or a server's address
        old: PathBuf,
        /// The later one
        new: PathBuf,
        /// Print JSON instead of lines
        #[arg(long)]
        json: bool,
    },
    /// List the ids of routes, entities and their members
    Ids {
        /// A manifest, an entities.xml, a descriptor or its folder, or a server's address
        input: PathBuf,
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
pub struct Call {
    /// HOST:PORT, or a tls://, ws:// or wss:// URL
    pub address: String,
    /// A route's full name or id, and its request. Further pairs go over the same connection
    #[arg(required = true, num_args = 2.., value_names = ["NAME", "JSON"])]
    pub requests: Vec<String>,
    /// Take the schema from here and not from the server, as a server_to_server route needs
    #[arg(long, value_name = "INPUT")]
    pub schema: Option<PathBuf>,
    /// The file with the secret of a listener for servers. Without it, XMLDEF_SECRET has the secret
    #[arg(long, value_name = "FILE", requires = "schema")]
    pub secret_file: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Cluster {
    /// nats://HOST:PORT or tls://HOST:PORT, or several with commas. USER:PASSWORD@ or TOKEN@ may come before a host
    pub url: String,
    /// List only the cluster of this name
    #[arg(long)]
    pub name: Option<String>,
    /// Print JSON instead of tables
    #[arg(long)]
    pub json: bool,
    /// Log in with this .creds file
    #[arg(long, value_name = "FILE", conflicts_with = "nkey_file")]
    pub credentials_file: Option<PathBuf>,
    /// Log in with the NKey whose seed is in this file
    #[arg(long, value_name = "FILE")]
    pub nkey_file: Option<PathBuf>,
    /// Show the broker the certificate chain in this PEM file
    #[arg(long, value_name = "FILE", requires = "key")]
    pub certificate: Option<PathBuf>,
    /// The PEM file with the key of that certificate
    #[arg(long, value_name = "FILE", requires = "certificate")]
    pub key: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Watch {
    /// HOST:PORT, or a tls://, ws:// or wss:// URL
    pub address: String,
    /// A request to make first, such as a login. It may be given again
    #[arg(long = "call", num_args = 2, value_names = ["ROUTE", "JSON"])]
    pub calls: Vec<String>,
    /// Print a line of JSON for each event
    #[arg(long)]
    pub json: bool,
    /// Leave this many seconds after the last --call is answered
    #[arg(long, value_name = "N")]
    pub seconds: Option<u32>,
}

#[derive(Subcommand)]
pub enum Import {
    /// Write manifest.xml and a module for each package, with the same bytes on the wire
    Proto {
        /// The .proto files. What they import comes too
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// A folder in which to look for imports. Without one, the current folder
        #[arg(short = 'I', long = "include", alias = "proto_path", value_name = "DIR")]
        includes: Vec<PathBuf>,
        /// The folder to write to
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true))]
pub struct Conversion {
    /// A manifest, an entities.xml, a descriptor or its folder, or a server's address
    pub input: PathBuf,
    /// The message's type
    #[arg(long, value_name = "module.Name", group = "subject")]
    pub r#type: Option<String>,
    /// The route whose request it is, by its full name or its id, such as 4097 or 0x1001
    #[arg(long, value_name = "Full.name", group = "subject")]
    pub route: Option<String>,
    /// Entity.property, or Entity.base.method (or cell, client)
    #[arg(long, value_name = "MEMBER", group = "subject")]
    pub member: Option<String>,
    /// Whose encoding the bytes are in
    #[arg(long, value_enum, default_value_t, ignore_case = true, conflicts_with = "route")]
    pub wire: Wire,
    /// It is the response of the route or method, or the route's item
    #[arg(long, conflicts_with = "type")]
    pub reply: bool,
    /// It is the declared error of the route or method
    #[arg(long, conflicts_with_all = ["type", "reply"])]
    pub error: bool,
    /// The bytes are in hex, and each line is one message
    #[arg(long)]
    pub hex: bool,
}

/// The library's own does not derive `ValueEnum`, which would tie its API to one version of clap.
#[derive(Clone, Copy, ValueEnum)]
pub enum Profile {
    /// The whole schema, for servers
    Full,
    /// Only what clients may know
    Client,
}

impl From<Profile> for xmldef_build::Profile {
    fn from(profile: Profile) -> Self {
        match profile {
            Profile::Full => Self::Full,
            Profile::Client => Self::Client,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Wire {
    /// Ours, which is Protocol Buffers
    #[default]
    Protobuf,
    /// KBEngine's or BigWorld's own
    Engine,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Target {
    /// What include_xmldef! expands to, as one file
    Rust,
    /// One proto3 file for each module
    Proto,
    /// Annotated Lua handlers, types and route ids
    LuaStub,
    /// A C# client for Unity, with its run time
    UnityCsharp,
    /// A TypeScript client for browsers and Node, with its run time
    Typescript,
    /// The entities' tables, for SQLite, PostgreSQL and MySQL
    Sql,
}

fn key_and_value(option: &str) -> Result<(String, String), &'static str> {
    let (key, value) = option.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.trim().into(), value.trim().into()))
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Template {
    /// A schema, and a program that encodes and decodes one of its messages
    Messages,
    /// A game server with logins, a stored avatar, a bot and tests
    Server,
    /// That game with its rules in Lua, which are reloaded when they are saved
    Lua,
}
