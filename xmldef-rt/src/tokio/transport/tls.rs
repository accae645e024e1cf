//! TLS from PEM files, by rustls with ring.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::{fmt, io};

use tokio::sync::OnceCell;
use tokio_rustls::rustls::client::verify_server_cert_signed_by_trust_anchor;
use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use tokio_rustls::rustls::server::ParsedCertificate;
use tokio_rustls::rustls::{CertificateError, ClientConfig, Error, RootCertStore, ServerConfig};
use tokio_rustls::{TlsAcceptor, TlsConnector};

use super::Transport;
use crate::connection::{SetupError, read_text};

const HAS_VERSIONS: &str = "ring has ciphers for the default versions of TLS";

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

    pub(super) async fn accept<T: Transport>(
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

    /// They are read once for the process.
    pub(crate) async fn system() -> io::Result<&'static Self> {
        static SYSTEM: OnceCell<Roots> = OnceCell::const_new();
        let load = || async {
            let found = tokio::task::spawn_blocking(rustls_native_certs::load_native_certs).await?;
            let mut store = RootCertStore::empty();
            store.add_parsable_certificates(found.certs);
            if let Some(error) = found.errors.first().filter(|_| store.is_empty()) {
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

    pub(super) async fn connect<T: Transport>(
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
        identity: Option<&(PathBuf, PathBuf)>,
    ) -> Result<ClientConfig, SetupError> {
        use tokio_rustls::rustls::sign::{CertifiedKey, SingleCertAndKey};

        let mut config = ClientConfig::clone(&self.config);
        if let Some((chain_path, key_path)) = identity {
            let chain = read_certificates(chain_path)?;
            check_dates(&chain[0], chain_path)?;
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

/// Named, since the process's default is ambiguous once another crate turns on aws-lc.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but the databases use it too")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

fn server_config(chain_path: &Path, key_path: &Path) -> Result<Arc<ServerConfig>, SetupError> {
    let chain = read_certificates(chain_path)?;
    check_dates(&chain[0], chain_path)?;
    let key = read_key(key_path)?;
    let builder = ServerConfig::builder_with_provider(provider());
    let builder = builder.with_safe_default_protocol_versions().expect(HAS_VERSIONS);
    let config = builder.with_no_client_auth().with_single_cert(chain, key);
    config.map(Arc::new).map_err(|error| unfit_key(chain_path, key_path, error))
}

fn unfit_key(chain_path: &Path, key_path: &Path, error: Error) -> SetupError {
    if matches!(error, Error::InconsistentKeys(_)) {
        let chain = chain_path.display();
        let cause = format!("the key does not match the first certificate in `{chain}`");
        return SetupError::in_file(key_path, cause);
    }
    SetupError::in_file(key_path, error)
}

/// rustls checks a certificate's dates before it looks for the issuer, so this needs no root.
fn check_dates(certificate: &CertificateDer<'_>, path: &Path) -> Result<(), SetupError> {
    let parsed =
        ParsedCertificate::try_from(certificate).map_err(|_| malformed_certificate(path))?;
    let no_roots = RootCertStore::empty();
    match verify_server_cert_signed_by_trust_anchor(&parsed, &no_roots, &[], UnixTime::now(), &[]) {
        Err(Error::InvalidCertificate(
            fault @ (CertificateError::ExpiredContext { .. }
            | CertificateError::NotValidYetContext { .. }),
        )) => Err(SetupError::in_file(path, fault)),
        _ => Ok(()),
    }
}

/// Returns at least one.
fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, SetupError> {
    let text = read_pem(path)?;
    let certificates: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(text.as_bytes()).collect();
    let certificates = certificates.map_err(|_| malformed_pem(path))?;
    if certificates.is_empty() {
        return Err(SetupError::in_file(path, "it has no certificate in PEM"));
    }
    Ok(certificates)
}

fn read_key(path: &Path) -> Result<PrivateKeyDer<'static>, SetupError> {
    let text = read_pem(path)?;
    if text.contains("BEGIN ENCRYPTED PRIVATE KEY") || text.contains("Proc-Type: 4,ENCRYPTED") {
        let cause = "the key is encrypted; `openssl pkey -in FILE` prints it with no passphrase";
        return Err(SetupError::in_file(path, cause));
    }
    PrivateKeyDer::from_pem_slice(text.as_bytes()).map_err(|error| match error {
        pem::Error::NoItemsFound => SetupError::in_file(path, "it has no private key in PEM"),
        _ => malformed_pem(path),
    })
}

/// PEM that was pasted from a configuration file is often indented.
fn read_pem(path: &Path) -> Result<String, SetupError> {
    Ok(Vec::from_iter(read_text(path)?.lines().map(str::trim)).join("\n"))
}

/// The library's error may quote a line of the key.
fn malformed_pem(path: &Path) -> SetupError {
    SetupError::in_file(path, "its PEM is malformed or cut short")
}

fn malformed_certificate(path: &Path) -> SetupError {
    SetupError::in_file(path, "a certificate in it is malformed, or not of X.509 version 3")
}
