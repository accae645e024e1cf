//! A client's end of TLS.

use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use tokio::sync::OnceCell;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::pki_types::ServerName;
use tokio_rustls::rustls::{CertificateError, ClientConfig, Error, RootCertStore};

use super::pem::{malformed_certificate, read_certificates};
use super::provider::{HAS_VERSIONS, provider};
use crate::connection::SetupError;
use crate::tokio::transport::Transport;

/// The authorities that a client trusts in place of the system's, for
/// [`Client::roots`](crate::tokio::Client::roots).
#[derive(Clone)]
pub struct Roots {
    config: Arc<ClientConfig>,
    /// Where they are from, for errors.
    source: String,
}

impl Roots {
    /// Trusts each certificate in a PEM file: an authority's, or a server's own that is self-signed.
    pub fn from_pem_file(path: impl AsRef<Path>) -> Result<Self, SetupError> {
        let path = path.as_ref();
        let mut store = RootCertStore::empty();
        for certificate in read_certificates(path)? {
            store.add(certificate).map_err(|_| malformed_certificate(path))?;
        }
        Ok(Self::new(store, format!("`{}`", path.display())))
    }

    /// The system's roots, which are read once for the process.
    pub(crate) async fn system() -> io::Result<&'static Self> {
        static SYSTEM: OnceCell<Roots> = OnceCell::const_new();
        let load = || async {
            let found = tokio::task::spawn_blocking(rustls_native_certs::load_native_certs).await?;
            let mut store = RootCertStore::empty();
            store.add_parsable_certificates(found.certs);
            if store.is_empty()
                && let Some(error) = found.errors.first()
            {
                return Err(io::Error::other(format!("cannot read the system's roots: {error}")));
            }
            Ok(Self::new(store, "the system's store".into()))
        };
        SYSTEM.get_or_try_init(load).await
    }

    fn new(store: RootCertStore, source: String) -> Self {
        let builder = ClientConfig::builder_with_provider(provider());
        let builder = builder.with_safe_default_protocol_versions().expect(HAS_VERSIONS);
        let config = builder.with_root_certificates(store).with_no_client_auth();
        Self { config: Arc::new(config), source }
    }

    pub(in crate::tokio::transport) async fn connect<T: Transport>(
        &self,
        stream: T,
        host: &str,
    ) -> io::Result<impl Transport + use<T>> {
        let name = ServerName::try_from(host.to_owned()).map_err(|_| {
            io::Error::other(format!("no certificate can be for the name `{host}`"))
        })?;
        let connected = TlsConnector::from(self.config.clone()).connect(name, stream).await;
        connected.map_err(|error| io::Error::new(io::ErrorKind::InvalidData, self.explain(&error)))
    }

    /// A configuration that trusts these roots, and shows the chain and key in these files, if any.
    #[cfg(feature = "nats")]
    pub(crate) fn client_config(
        &self,
        identity: Option<&(std::path::PathBuf, std::path::PathBuf)>,
    ) -> Result<ClientConfig, SetupError> {
        use tokio_rustls::rustls::sign::{CertifiedKey, SingleCertAndKey};

        use super::pem::{read_chain, read_key, unfit_key};

        let mut config = ClientConfig::clone(&self.config);
        if let Some((chain_path, key_path)) = identity {
            let chain = read_chain(chain_path)?;
            let key = CertifiedKey::from_der(chain, read_key(key_path)?, &provider())
                .map_err(|error| unfit_key(chain_path, key_path, error))?;
            config.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(key));
        }
        Ok(config)
    }

    /// Says why a handshake failed.
    pub(crate) fn explain(&self, error: &io::Error) -> String {
        let fault = match error.get_ref().and_then(|cause| cause.downcast_ref()) {
            Some(Error::InvalidCertificate(fault)) => fault,
            Some(Error::InvalidMessage(_)) => return "the server does not speak TLS".into(),
            Some(other) => return format!("the TLS handshake failed: {other}"),
            None => return format!("the server hung up, so it has no TLS or is full ({error})"),
        };
        let cause = match fault {
            CertificateError::UnknownIssuer | CertificateError::BadSignature => {
                format!("is not signed by a root in {}", self.source)
            }
            CertificateError::ExpiredContext { .. } => format!("has expired ({fault})"),
            CertificateError::NotValidForNameContext { .. } => {
                format!("has a wrong name ({fault})")
            }
            // What `openssl req -x509` makes by default. rustls passes on only webpki's name for it.
            _ if fault.to_string().contains("CaUsedAsEndEntity") => {
                "is an authority's; make it with `basicConstraints=CA:FALSE`".into()
            }
            _ => format!("is refused: {fault}"),
        };
        format!("the server's certificate {cause}")
    }
}

impl fmt::Debug for Roots {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Roots").field(&self.source).finish()
    }
}
