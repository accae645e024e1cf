//! Writing the record that brings a viewer's copy of one entity up to date.

use super::Record;
use super::history::History;
use crate::entity::layout::{Layout, Levels, OWNER};
use crate::entity::record::{Put, control, flag};

/// What a viewer has of an entity, and what it should have.
pub(super) struct Need<'a> {
    /// The version that it was last brought to, or 0 if it has not been told of the entity.
    pub since: u64,
    /// The levels that it is to get.
    pub levels: Levels,
    /// Those among them that it has just come into.
    pub gained: Levels,
    /// For each ring, the version at which it left that one.
    pub left_at: &'a [u64],
}

impl Need<'_> {
    /// The version that it has of a value for `audience`, if it is to get that value at all.
    fn version(&self, audience: Levels) -> Option<u64> {
        match (audience & self.levels, audience & self.gained) {
            (0, _) => None,
            (_, 0) => Some(self.since),
            (_, ring) => Some(self.left_at[ring.trailing_zeros() as usize]),
        }
    }
}

/// Appends nothing if the viewer lacks nothing.
pub(super) fn write(record: &Record, layout: &Layout, need: &Need<'_>, out: &mut Vec<u8>) {
    if need.since == 0 {
        let is_own = [u8::from(need.levels == OWNER)];
        out.put_control(record.id, control::ENTER, layout.number, &is_own);
    }
    let start = out.len();
    out.put_number(record.id.0 as usize);
    let flags_at = out.len();
    out.push(0);
    let pose = if layout.has_pose { write_pose(&record.history, layout, need, out) } else { 0 };
    match pose | write_properties(&record.history, layout, need, out) {
        0 => out.truncate(start),
        flags => out[flags_at] = flags,
    }
}

fn write_pose(history: &History, layout: &Layout, need: &Need<'_>, out: &mut Vec<u8>) -> u8 {
    // `Some(0)` asks for the whole value, whatever its level.
    let behind = |part: usize| match history.teleported_at > need.since {
        true => Some(0),
        false => {
            need.version(layout.volatile[part]).filter(|it| *it < history.pose_stamps[part].latest)
        }
    };
    let mut flags = 0;
    match (behind(0), history.step) {
        (None, _) => {}
        // A teleport reaches viewers outside the ring too, so their copy may be newer than `since`.
        (Some(since), [x, y, z]) if history.pose_stamps[0].follows(since) && need.gained == 0 => {
            if (x, z) != (0, 0) {
                flags |= flag::STEP_XZ;
                out.put_signed(x);
                out.put_signed(z);
            }
            if y != 0 {
                flags |= flag::STEP_Y;
                out.put_signed(y);
            }
        }
        _ => {
            flags |= flag::POSITION;
            history.pose.position.into_iter().for_each(|axis| out.put_signed(axis));
        }
    }
    for angle in (0..3).filter(|angle| behind(angle + 1).is_some()) {
        flags |= flag::ANGLES[angle];
        out.push(history.pose.direction[angle] as u8);
    }
    flags
}

fn write_properties(history: &History, layout: &Layout, need: &Need<'_>, out: &mut Vec<u8>) -> u8 {
    if history.properties_at <= need.since && need.gained == 0 {
        return 0;
    }
    let start = out.len();
    for (number, (shown, value)) in layout.properties.iter().zip(&history.properties).enumerate() {
        if let Some(since) = need.version(shown.levels).filter(|it| *it < value.stamps.latest) {
            let is_patch = !value.patch.is_empty() && value.stamps.follows(since);
            let bytes = if is_patch { &*value.patch } else { &*value.bytes };
            out.put_number(number + 1);
            out.put_number(bytes.len() << 1 | usize::from(is_patch));
            out.extend_from_slice(bytes);
        }
    }
    if out.len() == start {
        return 0;
    }
    out.push(0);
    flag::PROPERTIES
}
