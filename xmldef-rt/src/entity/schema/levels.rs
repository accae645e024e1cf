//! Detail levels: the rings round an entity, within which a viewer is sent more of it.

/// A set of an entity's rings, in which bit `n` is ring `n`, and of the two levels below.
pub(crate) type Levels = u32;

/// The level that has no radius.
pub(crate) const EVERYWHERE: Levels = 1 << 31;
/// The level in which the entity's own client is, and no other.
pub(crate) const OWNER: Levels = 1 << 30;

/// A level beyond these has no radius either.
const MAX_RINGS: usize = 30;

#[derive(Debug, Default)]
pub(crate) struct Rings(Vec<Ring>);

/// The squared distances at which a viewer enters and leaves.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Ring {
    enter: f32,
    leave: f32,
}

impl Rings {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The level of this radius and hysteresis, which is added if it is new.
    pub(super) fn level(&mut self, level: Option<(f32, f32)>) -> Levels {
        let Some((radius, hysteresis)) = level else { return EVERYWHERE };
        let ring = Ring { enter: radius.powi(2), leave: (radius + hysteresis).powi(2) };
        if ring.enter.is_finite() && !self.0.contains(&ring) && self.0.len() < MAX_RINGS {
            self.0.push(ring);
        }
        self.0.iter().position(|known| *known == ring).map_or(EVERYWHERE, |bit| 1 << bit)
    }

    /// The levels of a viewer at this squared distance, who was in `before`.
    #[inline]
    pub fn levels_at(&self, distance: f32, before: Levels) -> Levels {
        let mut levels = EVERYWHERE;
        for (bit, ring) in self.0.iter().enumerate() {
            let limit = if before >> bit & 1 == 1 { ring.leave } else { ring.enter };
            levels |= Levels::from(distance <= limit) << bit;
        }
        levels
    }
}
