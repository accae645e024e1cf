//! Writing the record that brings a viewer's copy of one entity up to date.

use super::history::History;
use crate::entity::record::batch::{NUMBERS, as_number};
use crate::entity::record::{Put, control, flag};
use crate::entity::schema::EntityType;
use crate::entity::schema::levels::{EVERYWHERE, Levels, OWNER};
use crate::entity::side::CELL;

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
pub(super) fn write(
    history: &History,
    entity_type: &EntityType,
    need: &Need<'_>,
    out: &mut Vec<u8>,
) {
    if need.since == 0 {
        let is_own = [u8::from(need.levels == OWNER)];
        out.put_control(history.id, control::ENTER, entity_type.number, &is_own);
    }
    let start = out.len();
    out.put_number(history.id.0 as usize);
    let flags_at = out.len();
    out.push(0);
    let mut flags = 0;
    if entity_type.parts[CELL] {
        flags = write_pose(history, entity_type, need, out);
    }
    flags |= write_properties(history, entity_type, need, out);
    if flags == 0 {
        out.truncate(start);
    } else {
        out[flags_at] = flags;
    }
    // An update alone does not tell a jump from a viewer's catching up.
    if entity_type.parts[CELL] && need.since > 0 && history.teleported_at > need.since {
        out.put_control(history.id, control::TELEPORTED, None, &[]);
    }
}

/// Appends what a viewer lacks who is in no ring and has the version `since`, and returns the flags of that.
pub(super) fn write_for_batch(
    history: &History,
    entity_type: &EntityType,
    since: u64,
    out: &mut Vec<u8>,
) -> u8 {
    let need = Need { since, levels: EVERYWHERE, gained: 0, left_at: &[] };
    let mut flags = 0;
    if entity_type.parts[CELL] {
        flags = write_pose(history, entity_type, &need, out);
    }
    let start = out.len();
    let mut lacking = lacking_properties(history, entity_type, &need).peekable();
    while let Some(property) = lacking.next() {
        let Some(varint) = as_number(property.bytes).filter(|_| !property.is_patch) else {
            out.truncate(start);
            return flags | write_properties(history, entity_type, &need, out);
        };
        out.put_number(property.number << 1 | usize::from(lacking.peek().is_some()));
        out.extend_from_slice(varint);
    }
    if out.len() > start {
        flags |= NUMBERS;
    }
    flags
}

/// Returns the flags of what it has written.
fn write_pose(
    history: &History,
    entity_type: &EntityType,
    need: &Need<'_>,
    out: &mut Vec<u8>,
) -> u8 {
    // The version that the viewer has of the position or an angle, if it lacks a later one.
    let behind = |part: usize| {
        if history.teleported_at > need.since {
            // That asks for the whole value, whatever its level.
            return Some(0);
        }
        let version = need.version(entity_type.volatile[part])?;
        (version < history.pose_stamps[part].latest).then_some(version)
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
            for axis in history.pose.position {
                out.put_signed(axis);
            }
        }
    }
    for angle in (0..3).filter(|angle| behind(angle + 1).is_some()) {
        flags |= flag::ANGLES[angle];
        out.push(history.pose.direction[angle] as u8);
    }
    flags
}

fn write_properties(
    history: &History,
    entity_type: &EntityType,
    need: &Need<'_>,
    out: &mut Vec<u8>,
) -> u8 {
    let start = out.len();
    for LackingProperty { number, bytes, is_patch } in
        lacking_properties(history, entity_type, need)
    {
        out.put_number(number + 1);
        out.put_number(bytes.len() << 1 | usize::from(is_patch));
        out.extend_from_slice(bytes);
    }
    if out.len() == start {
        return 0;
    }
    out.push(0);
    flag::PROPERTIES
}

struct LackingProperty<'a> {
    number: usize,
    bytes: &'a [u8],
    is_patch: bool,
}

#[inline]
fn lacking_properties<'a>(
    history: &'a History,
    entity_type: &'a EntityType,
    need: &'a Need<'_>,
) -> impl Iterator<Item = LackingProperty<'a>> {
    // A ring that the viewer has come into may have any property that is older than `since`.
    let since = if need.gained == 0 { need.since } else { 0 };
    history.properties_changed_since(since).filter_map(|number| {
        let since = need.version(entity_type.shown_properties[number].levels)?;
        let property = &history.properties[number];
        let (bytes, is_patch) = property.update_since(since);
        (since < property.stamps.latest).then_some(LackingProperty { number, bytes, is_patch })
    })
}
