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

/// The same number from every library, which shows that each has read the same.
trait Sum {
    fn sum(&self) -> u64;
}

macro_rules! sums {
    ($([$($generics:tt)*] $type:ty: |$it:ident| $sum:expr;)*) => {$(
        impl<$($generics)*> Sum for $type {
            #[inline(always)]
            fn sum(&self) -> u64 {
                let $it = self;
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
    [] bool: |it| u64::from(*it);
    [] i32: |it| *it as u64;
    [] u32: |it| u64::from(*it);
    [] u64: |it| *it;
    [] f32: |it| it.to_bits().into();
    [] str: |it| it.len() as u64 + u64::from(it.bytes().next().unwrap_or(0));
    [] Cow<'_, str>: |it| (**it).sum();
    [T: Sum + ?Sized] &T: |it| (**it).sum();
    [T: Sum] Box<T>: |it| (**it).sum();
    [T: Sum] Option<T>: |it| it.as_ref().map_or(0, Sum::sum);
    [T: Sum, E] Result<T, E>: |it| it.as_ref().map_or_else(|_| panic!("not decoded"), Sum::sum);
    [K: Sum, V: Sum] (K, V): |it| it.0.sum().wrapping_add(it.1.sum());

    [] ours::MoveMode: |it| it.number() as u64;
    ['a, I: xmldef_rt::__private::view::Item<'a, Value: Sum>] List<'a, I>: |it| total(it);
    [] borrowed::delta::Event<'_>: |it| match it {
        Self::Hit(n) | Self::Healed(n) => n.sum(),
        Self::Emote(text) => text.sum(),
        Self::Jumped(to) => to.sum(),
    };

    [] buffa::EnumValue<buffa_types::MoveMode>: |it| it.to_i32() as u64;
    [T: Sum] MessageFieldView<T>: |it| it.as_option().sum();
    [T: Sum] RepeatedView<'_, T>: |it| total(it.iter());
    [K: Sum, V: Sum] MapView<'_, K, V>: |it| total(it.iter());
    ['a, T: Sum + LazyMessageView<'a>] LazyMessageFieldView<'a, T>: |it| it.get().sum();
    ['a, T: Sum + LazyMessageView<'a>] LazyRepeatedView<'a, T>: |it| total(it.iter());
    [] eager::oneof::delta::Event<'_>: |it| match it {
        Self::Hit(n) | Self::Healed(n) => n.sum(),
        Self::Emote(text) => text.sum(),
        Self::Jumped(to) => to.sum(),
    };

    [] quick::MoveMode: |it| *it as u64;
    [T: Sum] Vec<T>: |it| total(it);
    [K: Sum, V: Sum, S] std::collections::HashMap<K, V, S>: |it| total(it);
    [] Cow<'_, [f32]>: |it| total(it.iter());
    [] quick::mod_Delta::OneOfevent<'_>: |it| match it {
        Self::hit(n) | Self::healed(n) => n.sum(),
        Self::emote(text) => text.sum(),
        Self::jumped(to) => to.sum(),
        Self::None => 0,
    };
}

macro_rules! structs {
    ($([$($type:ty),*] $fields:tt)*) => {$($(structs!(@ $type $fields);)*)*};
    (@ $type:ty { $($field:ident)* }) => {
        sums! { [] $type: |it| 0_u64 $(.wrapping_add(it.$field.sum()))*; }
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
                encoded.iter().for_each(|it| assert_eq!([eager(it), lazy(it), quick(it)], [ours(it); 3]));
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
