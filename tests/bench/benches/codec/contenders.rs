//! Each library, through the fastest API that it has for values that own their data.

use std::hint::black_box;
use std::marker::PhantomData;

use allocator_api2::alloc::Global;
use protocrap::arena::Arena;
use quick_protobuf::{BytesReader, BytesWriter, MessageRead, MessageWrite, Writer};

/// More than any message of the workloads needs, encoded or in an arena.
const ROOM: usize = 1 << 21;

/// How deep protocrap may nest; it keeps that many frames on the stack.
const PROTOCRAP_DEPTH: usize = 8;

pub trait Codec {
    type Value;

    /// Whether it leaves out an optional field that is set to zero, and so does a little less work.
    const DROPS_OPTIONAL_ZEROS: bool = false;

    /// Makes a value to encode. This is not timed.
    fn load(&mut self, bytes: &[u8]) -> Self::Value;
    fn encode(&mut self, value: &Self::Value) -> &[u8];
    fn reuse(&mut self, bytes: &[u8]);

    #[inline]
    fn fresh(&mut self, bytes: &[u8]) {
        black_box(&self.load(bytes));
    }
}

/// Every contender for the message type `$message`.
macro_rules! entries {
    ($module:ident::$message:ident, $case:expr, $encoded:expr) => {{
        use $crate::contenders::{generated as peers, *};
        use $crate::measure::{Case, Entry};
        type Ours = $crate::shared::schema::$module::$message;
        type Crap = peers::protocrap::bench::$module::$message::ProtoType;
        macro_rules! entry {
            ($library:literal, $codec:expr) => {
                Entry::new::<Ours, _>($library, $codec, $case, $encoded)
            };
        }
        let mut entries = vec![
            entry!("prost", Prost::<peers::prost_hash::$module::$message>::default()),
            entry!("prost", Prost::<peers::prost_tree::$module::$message>::default()),
            entry!("buffa", Buffa::<peers::buffa_hash::bench::$module::$message>::default()),
            entry!("buffa", Buffa::<peers::buffa_tree::bench::$module::$message>::default()),
            entry!("quick-protobuf", QuickProtobuf::<peers::quick::$module::$message>::new()),
            entry!("protocrap", Protocrap::<Crap>::new()),
        ];
        match $case {
            Case::View => entries.extend(<Ours as $crate::views::Viewed>::entries($encoded)),
            _ => entries.push(entry!("xmldef", Xmldef::<Ours>::default())),
        }
        entries
    }};
}
pub(crate) use entries;

#[allow(warnings, unsafe_code, clippy::all, clippy::undocumented_unsafe_blocks)]
pub mod generated {
    macro_rules! include_as {
        ($($module:ident = $file:literal { $($imports:tt)* })*) => {$(
            pub mod $module {
                $($imports)*
                include!(concat!(env!("OUT_DIR"), "/", $file));
            }
        )*};
    }

    include_as! {
        buffa_hash = "buffa_hash/all.rs" {}
        buffa_tree = "buffa_tree/all.rs" {}
        protocrap = "protocrap.rs" { use ::protocrap; }
    }

    /// For the libraries that write a file for each of the schema's modules.
    macro_rules! include_modules {
        ($($library:ident = $prefix:literal)*) => {$(
            pub mod $library {
                pub mod workloads {
                    include!(concat!(env!("OUT_DIR"), "/", $prefix, "workloads.rs"));
                }
                pub mod shapes {
                    include!(concat!(env!("OUT_DIR"), "/", $prefix, "shapes.rs"));
                }
            }
        )*};
    }

    include_modules! {
        prost_hash = "prost_hash/bench."
        prost_tree = "prost_tree/bench."
        quick = "quick/"
        quick_borrowed = "quick_borrowed/"
    }
}

#[derive(Default)]
pub struct Xmldef<M>(M, Vec<u8>);

impl<M: xmldef_rt::Message> Codec for Xmldef<M> {
    type Value = M;

    #[inline]
    fn load(&mut self, bytes: &[u8]) -> M {
        M::decode(bytes).unwrap()
    }

    #[inline]
    fn encode(&mut self, value: &M) -> &[u8] {
        self.1.clear();
        value.encode(&mut self.1);
        &self.1
    }

    #[inline]
    fn reuse(&mut self, bytes: &[u8]) {
        self.0.decode_into(bytes).unwrap();
        black_box(&self.0);
    }
}

#[derive(Default)]
pub struct Prost<M>(M, Vec<u8>);

impl<M: prost::Message + Default> Codec for Prost<M> {
    type Value = M;

    #[inline]
    fn load(&mut self, bytes: &[u8]) -> M {
        M::decode(bytes).unwrap()
    }

    /// `encode_raw` skips the sizing pass with which `encode` checks for room.
    #[inline]
    fn encode(&mut self, value: &M) -> &[u8] {
        self.1.clear();
        value.encode_raw(&mut self.1);
        &self.1
    }

    #[inline]
    fn reuse(&mut self, bytes: &[u8]) {
        self.0.clear();
        self.0.merge(bytes).unwrap();
        black_box(&self.0);
    }
}

#[derive(Default)]
pub struct Buffa<M>(M, Vec<u8>, buffa::SizeCache);

impl<M: buffa::Message> Codec for Buffa<M> {
    type Value = M;

    #[inline]
    fn load(&mut self, bytes: &[u8]) -> M {
        M::decode_from_slice(bytes).unwrap()
    }

    #[inline]
    fn encode(&mut self, value: &M) -> &[u8] {
        self.1.clear();
        value.encode_with_cache(&mut self.2, &mut self.1);
        &self.1
    }

    #[inline]
    fn reuse(&mut self, bytes: &[u8]) {
        self.0.clear();
        self.0.merge_from_slice(bytes).unwrap();
        black_box(&self.0);
    }
}

pub struct QuickProtobuf<M>(Vec<u8>, PhantomData<M>);

impl<M: for<'a> MessageRead<'a>> QuickProtobuf<M> {
    #[inline]
    fn decode(bytes: &[u8]) -> M {
        M::from_reader(&mut BytesReader::from_bytes(bytes), bytes).unwrap()
    }

    pub fn new() -> Self {
        Self(vec![0; ROOM], PhantomData)
    }
}

impl<M: MessageWrite + for<'a> MessageRead<'a>> Codec for QuickProtobuf<M> {
    /// With its encoded length, which the slice writer does not report.
    type Value = (M, usize);
    const DROPS_OPTIONAL_ZEROS: bool = true;

    #[inline]
    fn load(&mut self, bytes: &[u8]) -> (M, usize) {
        let value = Self::decode(bytes);
        let len = value.get_size();
        (value, len)
    }

    #[inline]
    fn fresh(&mut self, bytes: &[u8]) {
        black_box(&Self::decode(bytes));
    }

    #[inline]
    fn encode(&mut self, (value, len): &(M, usize)) -> &[u8] {
        value.write_message(&mut Writer::new(BytesWriter::new(&mut self.0))).unwrap();
        &self.0[..*len]
    }

    /// It has no way to decode into an old value.
    #[inline]
    fn reuse(&mut self, bytes: &[u8]) {
        self.fresh(bytes);
    }
}

pub struct Protocrap<M> {
    /// Holds the values that are encoded.
    kept: Arena<'static>,
    /// The output, and the memory of the reused arena.
    scratch: Vec<u8>,
    message: PhantomData<M>,
}

impl<M: protocrap::ProtobufMut<'static> + Default> Protocrap<M> {
    pub fn new() -> Self {
        Self { kept: Arena::new(&Global), scratch: vec![0; ROOM], message: PhantomData }
    }

    #[inline]
    fn decode(arena: &mut Arena<'_>, bytes: &[u8]) -> M {
        let mut value = M::default();
        assert!(value.decode_flat::<PROTOCRAP_DEPTH>(arena, bytes));
        value
    }
}

impl<M: protocrap::ProtobufMut<'static> + Default> Codec for Protocrap<M> {
    type Value = M;

    fn load(&mut self, bytes: &[u8]) -> M {
        Self::decode(&mut self.kept, bytes)
    }

    #[inline]
    fn encode(&mut self, value: &M) -> &[u8] {
        value.encode_flat::<PROTOCRAP_DEPTH>(&mut self.scratch).unwrap()
    }

    #[inline]
    fn fresh(&mut self, bytes: &[u8]) {
        black_box(&Self::decode(&mut Arena::new(&Global), bytes));
    }

    #[inline]
    fn reuse(&mut self, bytes: &[u8]) {
        black_box(&Self::decode(&mut Arena::from_slice(&mut self.scratch), bytes));
    }
}
