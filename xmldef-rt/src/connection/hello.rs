//! What each side says of itself in the handshake.

use std::collections::BTreeMap;

use super::{Contract, Role, Settings};
use crate::codec::{Bool, Bytes, Decoded, Fields, Map, Plain, Reader, Text, UInt32, UInt64};
use crate::message::Message;
use crate::wire::{Output, Tag};

pub(super) const FRAME_VERSION: u32 = 1;

/// Declares the struct and its codec from one list, as the generator would.
macro_rules! hello {
    ($($(#[$doc:meta])* $id:literal $visibility:vis $name:ident: $rust:ty = $field:ty,)*) => {
        /// A peer's account of itself. None of it is proven.
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Hello {
            $($(#[$doc])* $visibility $name: $rust,)*
        }

        impl Fields for Hello {
            fn write_fields(&self, output: &mut Output<'_>) {
                $(output.field::<$field>($id, &self.$name);)*
            }

            fn read_fields(&mut self, reader: &mut Reader<'_>) -> Decoded {
                $(reader.field::<$field>($id, stringify!($name), &mut self.$name)?;)*
                Ok(())
            }

            fn merge_field(&mut self, tag: Tag, reader: &mut Reader<'_>) -> Decoded {
                match tag.id {
                    $($id => reader.merge::<$field>(tag, stringify!($name), &mut self.$name),)*
                    _ => reader.skip(tag),
                }
            }
        }
    };
}

hello! {
    1 pub(super) frame_version: u32 = Plain<UInt32>,
    /// The `packageId` of the sender's schema.
    2 pub package_id: String = Plain<Text>,
    /// The `version` of the sender's schema.
    3 pub version: String = Plain<Text>,
    /// The client hash of the sender's schema or, between servers, the full one.
    4 pub hash: String = Plain<Text>,
    /// The hash of each module. A server's answer has none.
    5 pub module_hashes: BTreeMap<String, String> = Map<Text, Text>,
    /// Whatever the connecting program added, such as a ticket.
    6 pub application: Vec<u8> = Plain<Bytes>,
    7 pub(super) max_frame_bytes: u64 = Plain<UInt64>,
    8 pub(super) wants_descriptor: bool = Plain<Bool>,
    9 pub(super) max_entity_calls_per_second: u32 = Plain<UInt32>,
    // The session takes it out before anyone sees the hello, so that it is never logged.
    10 pub(super) resume_token: Vec<u8> = Plain<Bytes>,
    11 pub(super) is_resumed: bool = Plain<Bool>,
    12 pub(super) nonce: Vec<u8> = Plain<Bytes>,
    13 pub(super) proof: Vec<u8> = Plain<Bytes>,
    /// Whether a client can be sent its entities' updates in batches.
    14 pub reads_batches: bool = Plain<Bool>,
}

impl Message for Hello {
    const FULL_NAME: &'static str = "xmldef.Hello";
}

impl Hello {
    /// What both sides say.
    pub(super) fn ours(contract: &Contract, remote: Role, settings: &Settings) -> Self {
        let call_rate = if remote == Role::Client { settings.max_requests_per_second } else { 0 };
        Self {
            max_entity_calls_per_second: call_rate,
            frame_version: FRAME_VERSION,
            package_id: contract.0.package_id.clone(),
            version: contract.0.version.clone(),
            hash: contract.0.hashes(remote).root.clone(),
            max_frame_bytes: settings.max_frame_bytes as u64,
            ..Self::default()
        }
    }
}
