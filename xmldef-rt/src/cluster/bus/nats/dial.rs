//! The first connection to NATS: credentials, TLS, and what to say when it fails.

use std::error::Error;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fmt, io};

use async_nats::{Client, ConnectError, ConnectErrorKind, ConnectOptions, Event, ServerAddr};
use async_nats::{ServerError, rustls};
use tracing::instrument::WithSubscriber;
use tracing::subscriber::NoSubscriber;

use super::address::{Address, Login};
use crate::cluster::bus::contract::MAX_VALUE;
use crate::cluster::error::{BusError, BusErrorKind};
use crate::connection::{SetupError, read_text};
use crate::tokio::Roots;

const TIME_FOR_A_SERVER: Duration = Duration::from_secs(3);
/// The largest value, with room for its headers.
const PAYLOAD_NEEDED: usize = MAX_VALUE + 1024;

/// How to reach a NATS broker.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub urls: String,
    pub credentials_file: Option<PathBuf>,
    pub nkey_seed: Option<String>,
    pub root_certificate: Option<PathBuf>,
    /// The chain and its key.
    pub client_certificate: Option<(PathBuf, PathBuf)>,
    pub replicas: Option<usize>,
}

impl fmt::Debug for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let servers = Address::parse(&self.urls).map(|address| address.shown());
        formatter.debug_struct("Settings").field("servers", &servers).finish_non_exhaustive()
    }
}

/// A client that has connected once, and reconnects for ever.
pub(super) struct Dialled {
    pub client: Client,
    /// The servers, for messages.
    pub shown: String,
    /// The first thing that the broker forbade. It says so apart from the request, which times out.
    pub forbidden: Arc<OnceLock<String>>,
}

pub(super) async fn dial(settings: &Settings) -> Result<Dialled, BusError> {
    let address = Address::parse(&settings.urls)?;
    let shown = address.shown();
    let forbidden = Arc::new(OnceLock::new());
    let options = base_options(forbidden.clone());
    let options = with_credentials(options, settings, &address)?;
    let roots = match &settings.root_certificate {
        Some(path) => Some(Roots::from_pem_file(path).map_err(bad_file)?),
        // A machine without roots can still use a broker without TLS.
        None => Roots::system().await.ok().cloned(),
    };
    let options = with_tls(options, settings, &address, roots.as_ref())?;

    // async-nats puts no limit on looking up a name.
    let limit = TIME_FOR_A_SERVER * (address.servers.len() as u32 + 1);
    // It would also log the failure that it returns.
    let connecting = options.connect(&address.servers).with_subscriber(NoSubscriber::new());
    let connected = tokio::time::timeout(limit, connecting).await;
    let connected = connected.unwrap_or_else(|_| Err(ConnectErrorKind::TimedOut.into()));
    let client = connected.map_err(|error| explain(&error, &shown, roots.as_ref()))?;
    check_server(&client, &shown)?;
    Ok(Dialled { client, shown, forbidden })
}

fn base_options(forbidden: Arc<OnceLock<String>>) -> ConnectOptions {
    ConnectOptions::new()
        .name("xmldef")
        .ping_interval(Duration::from_secs(1))
        .connection_timeout(TIME_FOR_A_SERVER)
        .max_reconnects(None)
        // The default grows to 4 s, a third of a lease.
        .reconnect_delay_callback(|attempt| {
            Duration::from_millis(50) * attempt.saturating_sub(1).min(10) as u32
        })
        .event_callback(move |event| {
            report(&event, &forbidden);
            std::future::ready(())
        })
}

fn report(event: &Event, forbidden: &OnceLock<String>) {
    match event {
        Event::Disconnected => tracing::warn!("lost the connection to NATS, and is reconnecting"),
        Event::ServerError(error) => {
            tracing::warn!(%error, "NATS reports an error");
            if let ServerError::Other(text) = error
                && text.to_ascii_lowercase().contains("permissions violation")
            {
                forbidden.get_or_init(|| text.clone());
            }
        }
        _ => {}
    }
}

fn with_credentials(
    mut options: ConnectOptions,
    settings: &Settings,
    address: &Address,
) -> Result<ConnectOptions, BusError> {
    match &address.login {
        Some(Login::Token(token)) => options = options.token(token.clone()),
        Some(Login::Password { user, password }) => {
            options = options.user_and_password(user.clone(), password.clone());
        }
        None => {}
    }
    if let Some(seed) = &settings.nkey_seed {
        options = options.nkey(seed.trim().to_owned());
    }
    if let Some(path) = &settings.credentials_file {
        // async-nats wants no indentation, and a line break at the end.
        let mut text = String::new();
        for line in read_text(path).map_err(bad_file)?.lines() {
            text.push_str(line.trim());
            text.push('\n');
        }
        let cause = "it lacks a NATS user's JWT and seed, which `nsc generate creds` writes";
        options =
            options.credentials(&text).map_err(|_| bad_file(SetupError::in_file(path, cause)))?;
    }
    Ok(options)
}

/// The configuration is ours, since that of async-nats panics if another crate turns on aws-lc.
fn with_tls(
    options: ConnectOptions,
    settings: &Settings,
    address: &Address,
    roots: Option<&Roots>,
) -> Result<ConnectOptions, BusError> {
    let is_required = settings.root_certificate.is_some()
        || settings.client_certificate.is_some()
        || address.servers.iter().any(ServerAddr::tls_required);
    let Some(roots) = roots else {
        if is_required {
            let message =
                "this machine has no root certificates for TLS to NATS: name the broker's";
            return Err(BusError::new(BusErrorKind::Tls, message));
        }
        return Ok(options);
    };
    let config = roots.client_config(settings.client_certificate.as_ref()).map_err(bad_file)?;
    let options = options.tls_client_config(config);
    Ok(if is_required { options } else { options.tls_optional() })
}

fn bad_file(error: SetupError) -> BusError {
    BusError::new(BusErrorKind::Invalid, error.to_string())
}

fn explain(error: &ConnectError, shown: &str, roots: Option<&Roots>) -> BusError {
    let io_error = error.source().and_then(|source| source.downcast_ref::<io::Error>());
    // Most failed handshakes come as I/O errors.
    let handshake_error = io_error
        .filter(|io_error| io_error.get_ref().is_some_and(|cause| cause.is::<rustls::Error>()));
    if handshake_error.is_some() || error.kind() == ConnectErrorKind::Tls {
        let cause = match (handshake_error, roots) {
            (Some(handshake_error), Some(roots)) => roots.explain(handshake_error),
            _ => error.source().unwrap_or(error).to_string(),
        };
        let message = format!(
            "TLS with NATS at {shown} failed: {cause}. Check that the broker has TLS, the name and \
             the root of its certificate, and whether it wants a client certificate"
        );
        return BusError::new(BusErrorKind::Tls, message);
    }
    match error.kind() {
        ConnectErrorKind::AuthorizationViolation => {
            let message = format!(
                "NATS at {shown} refuses the credentials. Give the right ones in the URL, as \
                 nats://user:password@host or nats://token@host, or in a credentials file or an NKey"
            );
            BusError::new(BusErrorKind::Refused, message)
        }
        ConnectErrorKind::Authentication => {
            let message =
                "the NKey is not a user's seed, which has 58 characters and starts with SU";
            BusError::new(BusErrorKind::Invalid, message)
        }
        _ => {
            let message = format!(
                "cannot reach NATS at {shown} ({error}). Check the address, and that \
                 `nats-server -js` runs there"
            );
            BusError::new(BusErrorKind::Unreachable, message)
        }
    }
}

fn check_server(client: &Client, shown: &str) -> Result<(), BusError> {
    let info = client.server_info();
    let cause = if !client.is_server_compatible(2, 9, 0) {
        format!("has version {:?}: upgrade it to 2.9 or later", info.version)
    } else if info.max_payload < PAYLOAD_NEEDED {
        format!("has a max_payload of {}: raise it to {PAYLOAD_NEEDED} or more", info.max_payload)
    } else {
        return Ok(());
    };
    Err(BusError::new(BusErrorKind::Invalid, format!("NATS at {shown} {cause}")))
}
