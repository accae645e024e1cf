//! The views of the four workloads of large messages.

use xmldef_rt::Enum;
use xmldef_rt::view::View;

use super::sum::{Sum, structs, sums};
use super::viewed;
use crate::contenders::generated::buffa_hash::bench::shapes::__buffa::{
    lazy_view as lazy, view as eager,
};
use crate::contenders::generated::quick_borrowed::shapes as quick;
use crate::shared::schema::shapes as ours;
use crate::shared::schema::views::shapes as borrowed;

sums! {
    [] ours::Calling: |value| value.number() as u64;
    [] ours::Hull: |value| value.number() as u64;
    [] quick::Calling: |value| *value as u64;
    [] quick::Hull: |value| *value as u64;
}

structs! {
    [ours::Origin, eager::OriginView<'_>, lazy::OriginLazyView<'_>, quick::Origin] { region rack host process }
    [borrowed::AuditRecord<'_>, eager::AuditRecordView<'_>, lazy::AuditRecordLazyView<'_>, quick::AuditRecord<'_>] { origin realm account time command status micros }
    [borrowed::Audit<'_>, eager::AuditView<'_>, lazy::AuditLazyView<'_>, quick::Audit<'_>] { records }
    [ours::Point, eager::PointView<'_>, lazy::PointLazyView<'_>, quick::Point] { x y z }
    [ours::Face, eager::FaceView<'_>, lazy::FaceLazyView<'_>, quick::Face] { a b c normal }
    [borrowed::Mesh<'_>, eager::MeshView<'_>, lazy::MeshLazyView<'_>, quick::Mesh] { faces }
    [borrowed::Stack<'_>, eager::StackView<'_>, lazy::StackLazyView<'_>, quick::Stack<'_>] { count slot item }
    [ours::Place, eager::PlaceView<'_>, lazy::PlaceLazyView<'_>, quick::Place] { x y z }
    [ours::Serial, eager::SerialView<'_>, lazy::SerialLazyView<'_>, quick::Serial] { a b c d }
    [ours::Talents, eager::TalentsView<'_>, lazy::TalentsLazyView<'_>, quick::Talents] {
        walk_speed swim_speed can_ride can_swim can_trade can_craft can_duel
    }
    [borrowed::Companion<'_>, eager::CompanionView<'_>, lazy::CompanionLazyView<'_>, quick::Companion<'_>] {
        species place home yaw hunger age loyalty is_tame is_saddled is_hurt mood serial nickname is_named
        is_resting is_bred
    }
    [borrowed::Journal<'_>, eager::JournalView<'_>, lazy::JournalLazyView<'_>, quick::Journal<'_>] {
        finished offered is_open is_sorted shows_daily shows_guild shows_story shows_crafts shows_done
        shows_hints
    }
    [borrowed::Save<'_>, eager::SaveView<'_>, lazy::SaveLazyView<'_>, quick::Save<'_>] {
        calling second_calling gold zone hand held home_zone home_x home_y home_z is_home_fixed rest fatigue
        thirst meals level progress experience luck bag bank talents last_portal mount pet familiar
        has_seen_intro journal
    }
    [borrowed::Saves<'_>, eager::SavesView<'_>, lazy::SavesLazyView<'_>, quick::Saves<'_>] { saves }
    [ours::Spot, eager::SpotView<'_>, lazy::SpotLazyView<'_>, quick::Spot] { x y }
    [ours::Helm, eager::HelmView<'_>, lazy::HelmLazyView<'_>, quick::Helm] { heading is_anchored throttle }
    [ours::Motion, eager::MotionView<'_>, lazy::MotionLazyView<'_>, quick::Motion] { draught heading spot speed }
    [borrowed::Vessel<'_>, eager::VesselView<'_>, lazy::VesselLazyView<'_>, quick::Vessel] { damage id hull helm captain loaded motion aims }
    [borrowed::Sounding<'_>, eager::SoundingView<'_>, lazy::SoundingLazyView<'_>, quick::Sounding<'_>] { column row depths }
    [borrowed::Sweep<'_>, eager::SweepView<'_>, lazy::SweepLazyView<'_>, quick::Sweep<'_>] { vessels score range soundings }
    [borrowed::Radar<'_>, eager::RadarView<'_>, lazy::RadarLazyView<'_>, quick::Radar<'_>] { sweeps }
}

viewed! {
    Audit: borrowed::Audit::view, AuditView, AuditLazyView;
    Mesh: borrowed::Mesh::view, MeshView, MeshLazyView;
    Saves: borrowed::Saves::view, SavesView, SavesLazyView;
    Radar: borrowed::Radar::view, RadarView, RadarLazyView;
}
