//! A server's end of TLS.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::{fmt, io};

use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;

use super::pem::{read_chain, read_key, unfit_key};
use super::provider::{HAS_VERSIONS, provider};
use crate::connection::SetupError;
use crate::tokio::transport::Transport;

/// A server's certificate chain and private key, for [`Server::tls`](crate::tokio::Server::tls).
///
/// ```
/// use xmldef_rt::tokio::Certificate;
///
/// let error = Certificate::from_pem_files("fullchain.pem", "privkey.pem").unwrap_err();
/// assert!(error.to_string().starts_with("cannot use `fullchain.pem`: "));
/// ```
#[derive(Clone)]
pub struct Certificate(Arc<Loaded>);

struct Loaded {
    chain: PathBuf,
    key: PathBuf,
    config: RwLock<Arc<ServerConfig>>,
}

impl Certificate {
    /// Reads a `chain`, which starts with the server's own certificate, and its `key`. The two may
    /// be one file. A key that does not match and a certificate that has expired are errors.
    pub fn from_pem_files(
        chain: impl AsRef<Path>,
        key: impl AsRef<Path>,
    ) -> Result<Self, SetupError> {
        let chain = chain.as_ref().to_owned();
        let key = key.as_ref().to_owned();
        let config = RwLock::new(server_config(&chain, &key)?);
        Ok(Self(Arc::new(Loaded { chain, key, config })))
    }

    /// Reads the files again, as after a renewal, for the new connections of each server that has a
    /// clone of this certificate. After an error the old one stays in use.
    pub fn reload(&self) -> Result<(), SetupError> {
        let config = server_config(&self.0.chain, &self.0.key)?;
        *self.0.config.write().unwrap_or_else(PoisonError::into_inner) = config;
        Ok(())
    }

    pub(in crate::tokio::transport) async fn accept<T: Transport>(
        &self,
        stream: T,
    ) -> io::Result<impl Transport + use<T>> {
        let config = self.0.config.read().unwrap_or_else(PoisonError::into_inner).clone();
        TlsAcceptor::from(config).accept(stream).await
    }
}

impl fmt::Debug for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Certificate").field(&self.0.chain).finish()
    }
}

fn server_config(chain_path: &Path, key_path: &Path) -> Result<Arc<ServerConfig>, SetupError> {
    let chain = read_chain(chain_path)?;
    let key = read_key(key_path)?;
    let builder = ServerConfig::builder_with_provider(provider());
    let builder = builder.with_safe_default_protocol_versions().expect(HAS_VERSIONS);
    let config = builder.with_no_client_auth().with_single_cert(chain, key);
    config.map(Arc::new).map_err(|error| unfit_key(chain_path, key_path, error))
}
