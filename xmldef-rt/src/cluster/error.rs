//! Why a broker could not be used.

use std::error::Error;
use std::fmt;

/// A failure to reach or use the broker. Its text names the cause, and never holds a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BusError {
    kind: BusErrorKind,
    message: String,
}

/// The cause of a [`BusError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BusErrorKind {
    /// An address, a name, a file or a size cannot be used. Trying again will not help.
    Invalid,
    /// No NATS server answers at the address.
    Unreachable,
    /// The broker refuses the credentials, or wants some.
    Refused,
    /// The TLS handshake with the broker failed.
    Tls,
    /// The broker, or the account on it, has JetStream turned off.
    NoJetStream,
    /// The broker holds no cluster of that name.
    NoCluster,
    /// The broker gave no answer for now. A write may or may not have taken effect.
    Unavailable,
}

impl BusError {
    pub(crate) fn new(kind: BusErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// The cause of the failure, for a program to act on.
    pub fn kind(&self) -> BusErrorKind {
        self.kind
    }
}

impl fmt::Display for BusError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl Error for BusError {}
