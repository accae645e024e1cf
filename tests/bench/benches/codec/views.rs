//! The libraries that can borrow, and reading every value of what they give.

use std::borrow::Cow;

use buffa::view::{
    LazyMessageFieldView, LazyMessageView, LazyRepeatedView, MapView, MessageFieldView,
    MessageView, RepeatedView,
};
use quick_protobuf::{BytesReader, MessageRead};
use xmldef_rt::view::{List, View};
use xmldef_rt::{Enum, Message};

use crate::contenders::generated::buffa_hash::bench::workloads as buffa_types;
use crate::contenders::generated::quick_borrowed as quick;
use crate::measure::Entry;
use crate::shared::data::Encoded;
use crate::shared::schema::views::workloads as borrowed;
use crate::shared::schema::workloads as ours;
use buffa_types::__buffa::{lazy_view as lazy, view as eager};

pub trait Viewed {
    fn entries(encoded: &Encoded) -> Vec<Entry<'_>>;
}

/// A checksum of a value. It is equal in every library, which shows that each has read all of it.
trait Sum {
    fn sum(&self) -> u64;
}

macro_rules! sums {
    ($([$($generics:tt)*] $type:ty: |$value:ident| $sum:expr;)*) => {$(
        impl<$($generics)*> Sum for $type {
            #[inline(always)]
            fn sum(&self) -> u64 {
                let $value = self;
                $sum
            }
        }
    )*};
}

#[inline(always)]
fn total<T: Sum>(items: impl IntoIterator<Item = T>) -> u64 {
    items.into_iter().fold(
        0,
        #[inline(always)]
        |sum, item| sum.wrapping_add(item.sum()),
    )
}

sums! {
    [] bool: |value| u64::from(*value);
    [] i32: |value| *value as u64;
    [] u32: |value| u64::from(*value);
    [] u64: |value| *value;
    [] f32: |value| value.to_bits().into();
    [] str: |value| value.len() as u64 + u64::from(value.bytes().next().unwrap_or(0));
    [] Cow<'_, str>: |value| (**value).sum();
    [T: Sum + ?Sized] &T: |value| (**value).sum();
    [T: Sum] Box<T>: |value| (**value).sum();
    [T: Sum] Option<T>: |value| value.as_ref().map_or(0, Sum::sum);
    [T: Sum, E] Result<T, E>: |value| value.as_ref().map_or_else(|_| panic!("not decoded"), Sum::sum);
    [K: Sum, V: Sum] (K, V): |value| value.0.sum().wrapping_add(value.1.sum());

    [] ours::MoveMode: |value| value.number() as u64;
    ['a, I: xmldef_rt::__private::view::Item<'a, Value: Sum>] List<'a, I>: |value| total(value);
    [] borrowed::delta::Event<'_>: |value| match value {
        Self::Hit(n) | Self::Healed(n) => n.sum(),
        Self::Emote(text) => text.sum(),
        Self::Jumped(to) => to.sum(),
    };

    [] buffa::EnumValue<buffa_types::MoveMode>: |value| value.to_i32() as u64;
    [T: Sum] MessageFieldView<T>: |value| value.as_option().sum();
    [T: Sum] RepeatedView<'_, T>: |value| total(value.iter());
    [K: Sum, V: Sum] MapView<'_, K, V>: |value| total(value.iter());
    ['a, T: Sum + LazyMessageView<'a>] LazyMessageFieldView<'a, T>: |value| value.get().sum();
    ['a, T: Sum + LazyMessageView<'a>] LazyRepeatedView<'a, T>: |value| total(value.iter());
    [] eager::oneof::delta::Event<'_>: |value| match value {
        Self::Hit(n) | Self::Healed(n) => n.sum(),
        Self::Emote(text) => text.sum(),
        Self::Jumped(to) => to.sum(),
    };

    [] quick::MoveMode: |value| *value as u64;
    [T: Sum] Vec<T>: |value| total(value);
    [K: Sum, V: Sum, S] std::collections::HashMap<K, V, S>: |value| total(value);
    [] Cow<'_, [f32]>: |value| total(value.iter());
    [] quick::mod_Delta::OneOfevent<'_>: |value| match value {
        Self::hit(n) | Self::healed(n) => n.sum(),
        Self::emote(text) => text.sum(),
        Self::jumped(to) => to.sum(),
        Self::None => 0,
    };
}

macro_rules! structs {
    ($([$($type:ty),*] $fields:tt)*) => {$($(structs!(@ $type $fields);)*)*};
    (@ $type:ty { $($field:ident)* }) => {
        sums! { [] $type: |value| 0_u64 $(.wrapping_add(value.$field.sum()))*; }
    };
}

structs! {
    [ours::Vector3, eager::Vector3View<'_>, lazy::Vector3LazyView<'_>, quick::Vector3] { x y z }
    [ours::MoveRequest, eager::MoveRequestView<'_>, lazy::MoveRequestLazyView<'_>, quick::MoveRequest] { entity_id position mode }
    [borrowed::Character<'_>, eager::CharacterView<'_>, lazy::CharacterLazyView<'_>, quick::Character<'_>] { id nickname level }
    [borrowed::LoginReply<'_>, eager::LoginReplyView<'_>, lazy::LoginReplyLazyView<'_>, quick::LoginReply<'_>] { token characters }
    [ours::Entity, eager::EntityView<'_>, lazy::EntityLazyView<'_>, quick::Entity] { id position yaw hp state }
    [borrowed::Snapshot<'_>, eager::SnapshotView<'_>, lazy::SnapshotLazyView<'_>, quick::Snapshot] { tick entities }
    [borrowed::Item<'_>, eager::ItemView<'_>, lazy::ItemLazyView<'_>, quick::Item] { id count attrs }
    [borrowed::Inventory<'_>, eager::InventoryView<'_>, lazy::InventoryLazyView<'_>, quick::Inventory<'_>] { items currencies }
    [borrowed::Path<'_>, eager::PathView<'_>, lazy::PathLazyView<'_>, quick::Path<'_>] { coords nodes }
    [borrowed::Delta<'_>, eager::DeltaView<'_>, lazy::DeltaLazyView<'_>, quick::Delta<'_>] {
        id hp mp level experience gold target buff cooldown combo zone team dx dy dz threat
        is_running is_mounted is_hidden is_away speed scale mode stance title guild event
    }
}

macro_rules! viewed {
    ($($message:ident: $ours:path, $eager:ident, $lazy:ident;)*) => {$(
        impl Viewed for ours::$message {
            fn entries(encoded: &Encoded) -> Vec<Entry<'_>> {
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

viewed! {
    // It is `Copy`, and so its own view.
    MoveRequest: ours::MoveRequest::decode, MoveRequestView, MoveRequestLazyView;
    LoginReply: borrowed::LoginReply::view, LoginReplyView, LoginReplyLazyView;
    Snapshot: borrowed::Snapshot::view, SnapshotView, SnapshotLazyView;
    Inventory: borrowed::Inventory::view, InventoryView, InventoryLazyView;
    Path: borrowed::Path::view, PathView, PathLazyView;
    Delta: borrowed::Delta::view, DeltaView, DeltaLazyView;
}
