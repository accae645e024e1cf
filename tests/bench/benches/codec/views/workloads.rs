//! The views of the six workloads of small messages.

use xmldef_rt::view::View;
use xmldef_rt::{Enum, Message};

use super::sum::{Sum, structs, sums};
use super::viewed;
use crate::contenders::generated::buffa_hash::bench::workloads::__buffa::{
    lazy_view as lazy, view as eager,
};
use crate::contenders::generated::quick_borrowed::workloads as quick;
use crate::shared::schema::views::workloads as borrowed;
use crate::shared::schema::workloads as ours;

sums! {
    [] ours::MoveMode: |value| value.number() as u64;
    [] borrowed::delta::Event<'_>: |value| match value {
        Self::Hit(n) | Self::Healed(n) => n.sum(),
        Self::Emote(text) => text.sum(),
        Self::Jumped(to) => to.sum(),
    };

    [] eager::oneof::delta::Event<'_>: |value| match value {
        Self::Hit(n) | Self::Healed(n) => n.sum(),
        Self::Emote(text) => text.sum(),
        Self::Jumped(to) => to.sum(),
    };

    [] quick::MoveMode: |value| *value as u64;
    [] quick::mod_Delta::OneOfevent<'_>: |value| match value {
        Self::hit(n) | Self::healed(n) => n.sum(),
        Self::emote(text) => text.sum(),
        Self::jumped(to) => to.sum(),
        Self::None => 0,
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

viewed! {
    // It is `Copy`, and so its own view.
    MoveRequest: ours::MoveRequest::decode, MoveRequestView, MoveRequestLazyView;
    LoginReply: borrowed::LoginReply::view, LoginReplyView, LoginReplyLazyView;
    Snapshot: borrowed::Snapshot::view, SnapshotView, SnapshotLazyView;
    Inventory: borrowed::Inventory::view, InventoryView, InventoryLazyView;
    Path: borrowed::Path::view, PathView, PathLazyView;
    Delta: borrowed::Delta::view, DeltaView, DeltaLazyView;
}
