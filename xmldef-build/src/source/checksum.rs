//! The checksum by which files are known to be unchanged.

/// The SHA-256 of `bytes`, in hex.
pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex::encode(hmac_sha256::Hash::hash(bytes))
}
