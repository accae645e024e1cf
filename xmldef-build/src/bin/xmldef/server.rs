//! Reaching a running server, and asking for its descriptor.

use std::io;

use tokio::net::TcpStream;
use tokio::time::timeout;
use xmldef_build::descriptor::Descriptor;
use xmldef_rt::connection::{Code, Settings};
use xmldef_rt::tokio::{Transport, WebSocket, download_descriptor};

use crate::failure::Failure;

const ADDRESS_FORMS: &str = "a TCP listener is HOST:PORT, and a WebSocket one ws://HOST:PORT";

pub fn block_on<T>(work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(Failure::input)?;
    let outcome = runtime.block_on(work);
    // A name lookup that has timed out would hold up the exit.
    runtime.shutdown_background();
    outcome
}

/// The client profile that the server at `address` shares.
pub async fn descriptor(address: &str) -> Result<Descriptor, Failure> {
    let fault = |cause: String| {
        Failure::Input(format!("cannot get the server's descriptor from {address}: {cause}"))
    };
    match download_descriptor(dial(address).await?).await {
        Ok(bytes) => Descriptor::from_bytes(&bytes).map_err(|error| fault(error.to_string())),
        Err(status) if matches!(status.code(), Code::REFUSED | Code::BUSY) => {
            Err(fault(status.to_string()))
        }
        Err(status) => Err(fault(format!("{status} ({ADDRESS_FORMS})"))),
    }
}

pub async fn dial(address: &str) -> Result<Box<dyn Transport>, Failure> {
    let settings = Settings::default();
    let cause = match timeout(settings.handshake_timeout, connect(address, &settings)).await {
        Ok(Ok(transport)) => return Ok(transport),
        Ok(Err(error)) if error.kind() == io::ErrorKind::ConnectionRefused => {
            "the connection is refused, so no server listens there".into()
        }
        Ok(Err(error)) => format!("{error} ({ADDRESS_FORMS})"),
        Err(_) => format!("it timed out after {} s", settings.handshake_timeout.as_secs()),
    };
    Err(Failure::Input(format!("cannot connect to {address}: {cause}")))
}

async fn connect(address: &str, settings: &Settings) -> io::Result<Box<dyn Transport>> {
    if address.contains("://") {
        let stream = TcpStream::connect(WebSocket::address_of(address)?).await?;
        Ok(Box::new(WebSocket::connect(address, stream, settings).await?))
    } else {
        Ok(Box::new(TcpStream::connect(address).await?))
    }
}
