//! The cryptography that servers and clients both use.

use std::sync::Arc;

use tokio_rustls::rustls::crypto::{CryptoProvider, ring};

pub(super) const HAS_VERSIONS: &str = "ring has ciphers for the default versions of TLS";

/// Named, since the process's default is ambiguous once another crate turns on aws-lc.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but the databases use it too")]
pub(super) fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}
