//! Reading certificates and keys from PEM files, with errors that name the file and the cause.

use std::path::Path;

use tokio_rustls::rustls::client::verify_server_cert_signed_by_trust_anchor;
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use tokio_rustls::rustls::server::ParsedCertificate;
use tokio_rustls::rustls::{CertificateError, Error, RootCertStore};

use crate::connection::{SetupError, read_text};

/// Reads the chain that one end shows the other. Its first certificate must be valid today.
pub(super) fn read_chain(path: &Path) -> Result<Vec<CertificateDer<'static>>, SetupError> {
    let chain = read_certificates(path)?;
    check_dates(&chain[0], path)?;
    Ok(chain)
}

pub(super) fn unfit_key(chain_path: &Path, key_path: &Path, error: Error) -> SetupError {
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

/// Reads the certificates in a file, which must have at least one.
pub(super) fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, SetupError> {
    let text = read_pem(path)?;
    let certificates: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(text.as_bytes()).collect();
    let certificates = certificates.map_err(|_| malformed_pem(path))?;
    if certificates.is_empty() {
        return Err(SetupError::in_file(path, "it has no certificate in PEM"));
    }
    Ok(certificates)
}

pub(super) fn read_key(path: &Path) -> Result<PrivateKeyDer<'static>, SetupError> {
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

pub(super) fn malformed_certificate(path: &Path) -> SetupError {
    SetupError::in_file(path, "a certificate in it is malformed, or not of X.509 version 3")
}
