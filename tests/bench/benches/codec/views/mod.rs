//! The libraries that can borrow.

mod shapes;
mod sum;
mod workloads;

use crate::measure::Entry;
use crate::shared::data::Encoded;

pub trait Viewed {
    fn entries(encoded: &Encoded) -> Vec<Entry<'_>>;
}

macro_rules! viewed {
    ($($message:ident: $ours:path, $eager:ident, $lazy:ident;)*) => {$(
        impl $crate::views::Viewed for ours::$message {
            fn entries(encoded: &$crate::shared::data::Encoded) -> Vec<$crate::measure::Entry<'_>> {
                use buffa::view::{LazyMessageView, MessageView};
                use quick_protobuf::{BytesReader, MessageRead};
                use $crate::measure::Entry;

                let ours = |bytes: &[u8]| $ours(bytes).sum();
                let eager = |bytes: &[u8]| eager::$eager::decode_view(bytes).sum();
                let lazy = |bytes: &[u8]| lazy::$lazy::decode_lazy(bytes).sum();
                let quick = |bytes: &[u8]| quick::$message::from_reader(&mut BytesReader::from_bytes(bytes), bytes).sum();
                for bytes in encoded.iter() {
                    assert_eq!([eager(bytes), lazy(bytes), quick(bytes)], [ours(bytes); 3]);
                }
                vec![
                    Entry::view("xmldef", encoded, ours),
                    Entry::view("buffa", encoded, eager),
                    Entry::view("buffa", encoded, lazy),
                    Entry::view("quick-protobuf", encoded, quick),
                ]
            }
        }
    )*};
}
use viewed;
