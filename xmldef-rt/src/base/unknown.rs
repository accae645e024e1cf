//! Fields from a newer schema, carried through unchanged.

/// The fields that a `keepUnknown` struct received but does not declare.
///
/// They are written back after the known fields, so a relay or a store built
/// on an older schema loses nothing.
///
/// ```
/// # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
/// use xmldef_rt::Message;
///
/// let from_newer_peer = b"\x08\x05\x48\x01";
/// let receipt = protocol::chat::Receipt::decode(from_newer_peer)?;
/// assert_eq!(receipt.unknown_fields.as_bytes(), b"\x48\x01");
/// assert_eq!(receipt.encode_to_vec(), from_newer_peer);
/// # Ok::<(), xmldef_rt::DecodeError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnknownFields(pub(crate) Vec<u8>);

impl UnknownFields {
    /// The fields, encoded, in the order in which they arrived.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Whether no unknown field was kept.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Forgets the unknown fields.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}
