//! Reaching a running server, and asking for its descriptor.

use std::io;
use std::path::Path;
use std::sync::OnceLock;

use xmldef_build::descriptor::Descriptor;
use xmldef_rt::connection::{Code, Settings};
use xmldef_rt::tokio::{Dialler, Roots, Transport, download_descriptor};

use crate::failure::Failure;
use crate::terminal::printable;

const ADDRESS_FORMS: &str =
    "a TCP listener is HOST:PORT, and a WebSocket one ws://HOST:PORT; with TLS, tls:// and wss://";

/// What `--root` names, which holds for each address on the command line.
static ROOTS: OnceLock<Roots> = OnceLock::new();

pub fn trust(root: &Path) -> Result<(), Failure> {
    let roots = Roots::from_pem_file(root).map_err(Failure::input)?;
    ROOTS.get_or_init(|| roots);
    Ok(())
}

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
        let cause = printable(&cause);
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

pub async fn dial(address: &str) -> Result<impl Transport + use<>, Failure> {
    let mut dialler = Dialler::default();
    if let Some(roots) = ROOTS.get() {
        // Whoever gives a root takes the connection for encrypted, and may send a password.
        let lowercase = address.trim().to_ascii_lowercase();
        if !lowercase.starts_with("tls://") && !lowercase.starts_with("wss://") {
            let advice = "`--root` is for a tls:// or wss:// address";
            return Err(Failure::Usage(format!("{address} is not encrypted; {advice}")));
        }
        dialler = dialler.roots(roots.clone());
    }
    let cause = match dialler.dial(address, &Settings::default()).await {
        Ok((transport, _)) => return Ok(transport),
        Err(error) => match error.kind() {
            io::ErrorKind::ConnectionRefused => {
                "the connection is refused, so no server listens there".into()
            }
            io::ErrorKind::InvalidInput | io::ErrorKind::TimedOut => error.to_string(),
            // TLS has said all there is to say.
            io::ErrorKind::InvalidData => error.to_string(),
            _ => format!("{error} ({ADDRESS_FORMS})"),
        },
    };
    Err(Failure::Input(format!("cannot connect to {address}: {}", printable(&cause))))
}
