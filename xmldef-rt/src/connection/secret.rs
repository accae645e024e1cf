//! What servers know each other by.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use hmac_sha256::HMAC;

use super::setup::{SetupError, read_text};

/// Whoever records a handshake can try guesses at leisure.
const MIN_BYTES: usize = 16;

/// A text that the servers of one game share. Each side of a link proves that it has it, and it
/// never crosses the wire.
///
/// ```
/// use xmldef_rt::connection::Secret;
///
/// assert!(Secret::new("hunter2").is_err());
/// let secret = Secret::new("3f9a1c07d2b84e65a0c1")?;
/// assert_eq!(format!("{secret:?}"), "Secret(..)");
/// # Ok::<(), xmldef_rt::connection::SetupError>(())
/// ```
#[derive(Clone)]
pub struct Secret(Arc<str>);

/// Whose proof it is. Each signs its own label, so that neither can be sent back as the other.
#[derive(Clone, Copy)]
pub(super) enum Prover {
    Dialler,
    Listener,
}

impl Secret {
    /// A secret of at least 16 bytes. Spaces and line ends around it do not count.
    pub fn new(text: &str) -> Result<Self, SetupError> {
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.len() < MIN_BYTES {
            return Err(SetupError(format!(
                "a secret needs at least {MIN_BYTES} bytes, and this has {}; `openssl rand -hex 32` makes one",
                text.len()
            )));
        }
        Ok(Self(text.into()))
    }

    /// The secret that a text file holds.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, SetupError> {
        let path = path.as_ref();
        Self::new(&read_text(path)?).map_err(|error| SetupError::in_file(path, error))
    }

    /// `hello` is the body of the dialler's Hello, which has a nonce of its own.
    pub(super) fn prove(&self, prover: Prover, challenge: &[u8], hello: &[u8]) -> [u8; 32] {
        self.sign(prover, challenge, hello).finalize()
    }

    /// Compares in constant time.
    pub(super) fn verify(
        &self,
        prover: Prover,
        challenge: &[u8],
        hello: &[u8],
        proof: &[u8],
    ) -> bool {
        let Ok(proof) = proof.try_into() else { return false };
        self.sign(prover, challenge, hello).finalize_verify(proof)
    }

    fn sign(&self, prover: Prover, challenge: &[u8], hello: &[u8]) -> HMAC {
        let mut hmac = HMAC::new(self.0.as_bytes());
        hmac.update(match prover {
            Prover::Dialler => "xmldef dialler",
            Prover::Listener => "xmldef listener",
        });
        hmac.update(challenge);
        hmac.update(hello);
        hmac
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}
