//! The timers of a frozen entity.
//!
//! ```text
//! timers = u64(last number) count (u64(number) text(method) bytes is_stored time(due) time(period))*
//! time   = u64(seconds) u32(nanoseconds)
//! ```
//!
//! Fixed numbers are little-endian. A stored timer's `due` counts from the Unix epoch, and another's
//! from the moment of freezing. One that does not repeat has the period 0.

use std::collections::HashSet;
use std::time::Duration;

use super::World;
use super::numbered_ids::TimerId;
use super::table::EntityIndex;
use super::timer_table::{Callee, Timeline, Timer};
use crate::base::DecodeErrorKind;
use crate::entity::error::EntityError;
use crate::entity::ids::EntityId;
use crate::entity::record::{Put, Take};
use crate::wire::Input;

pub(super) struct FrozenTimers<'a> {
    last_number: u64,
    timers: Vec<FrozenTimer<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct FrozenTimer<'a> {
    number: u64,
    method: &'a str,
    arguments: &'a [u8],
    is_stored: bool,
    due: Duration,
    period: Duration,
}

/// Timers that are known to fit this world.
pub(super) struct ThawedTimers {
    last_number: u64,
    timers: Vec<(u64, Timer)>,
}

impl<'a> FrozenTimers<'a> {
    pub fn read(input: &mut Input<'a>) -> Result<Self, DecodeErrorKind> {
        let last_number = u64::from_le_bytes(input.array()?);
        let mut timers = Vec::new();
        for _ in 0..input.number()? {
            timers.push(FrozenTimer {
                number: u64::from_le_bytes(input.array()?),
                method: input.text()?,
                arguments: input.delimited()?.rest(),
                is_stored: input.array()? != [0],
                due: read_time(input)?,
                period: read_time(input)?,
            });
        }
        Ok(Self { last_number, timers })
    }

    /// Those that are not among the `others`, or are there in another form.
    pub fn without(&self, others: &Self) -> Self {
        let others: HashSet<&FrozenTimer<'a>> = others.timers.iter().collect();
        let timers = self.timers.iter().filter(|timer| !others.contains(timer));
        Self { last_number: self.last_number, timers: timers.copied().collect() }
    }

    pub fn numbers(&self) -> Vec<u64> {
        self.timers.iter().map(|timer| timer.number).collect()
    }
}

fn read_time(input: &mut Input<'_>) -> Result<Duration, DecodeErrorKind> {
    let seconds = Duration::from_secs(u64::from_le_bytes(input.array()?));
    let nanoseconds = Duration::from_nanos(u32::from_le_bytes(input.array()?).into());
    Ok(seconds.saturating_add(nanoseconds))
}

fn write_time(time: Duration, bytes: &mut Vec<u8>) {
    bytes.extend(time.as_secs().to_le_bytes());
    bytes.extend(time.subsec_nanos().to_le_bytes());
}

impl World {
    pub(super) fn write_frozen_timers(&self, index: EntityIndex, bytes: &mut Vec<u8>) {
        let entity = self.table.get(index);
        let entity_type = &self.model.types[entity.kind];
        let timers = self.timers.borrow();
        bytes.extend(timers.last_number().to_le_bytes());
        bytes.put_number(timers.usage(entity.id).timers);
        for (id, timer) in timers.of(entity.id) {
            bytes.extend(id.number.to_le_bytes());
            bytes.put_delimited(timer.method_name(entity_type).as_bytes());
            bytes.put_delimited(&timer.arguments);
            bytes.push(u8::from(timer.is_stored()));
            let due = match timer.timeline {
                Timeline::World => timer.due.saturating_sub(self.now_on(Timeline::World)),
                Timeline::TimeOfDay => timer.due,
            };
            write_time(due, bytes);
            write_time(timer.period.unwrap_or_default(), bytes);
        }
    }

    pub(super) fn thaw_timers(
        &self,
        kind: usize,
        frozen: &FrozenTimers<'_>,
    ) -> Result<ThawedTimers, EntityError> {
        let mut timers = Vec::new();
        for &FrozenTimer { number, method, arguments, is_stored, due, period } in &frozen.timers {
            let period = Some(period).filter(|period| !period.is_zero());
            let timer = if is_stored {
                let callee = self.stored_callee(kind, method, arguments);
                Timer::new(callee, arguments, Timeline::TimeOfDay, due, period)
            } else {
                let callee = Callee::Method(self.timer_method(kind, method, arguments)?);
                let due = self.now_on(Timeline::World).saturating_add(due);
                Timer::new(callee, arguments, Timeline::World, due, period)
            };
            timers.push((number, timer));
        }
        Ok(ThawedTimers { last_number: frozen.last_number, timers })
    }

    pub(super) fn start_thawed_timers(&mut self, entity: EntityId, thawed: ThawedTimers) {
        // A property may hold the number of a timer that has ended, which no new one must get.
        self.timers.get_mut().skip_numbers_to(thawed.last_number);
        for (number, timer) in thawed.timers {
            self.put_timer(TimerId::new(entity, number), Some(timer));
        }
    }
}
