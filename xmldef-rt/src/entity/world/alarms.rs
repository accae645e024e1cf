//! Closures that run after some of the world's time, for scripts that sleep.

use std::collections::BTreeMap;
use std::time::Duration;

use super::World;
use super::journal::Entry;
use super::turn::Input;

/// When an alarm is due, and its number, which keeps the order of those that are due together.
pub(super) type AlarmKey = (Duration, u64);

type Wake = Box<dyn FnOnce(&mut World) + Send>;

#[derive(Default)]
pub(super) struct Alarms {
    pub waiting: BTreeMap<AlarmKey, Wake>,
    last_number: u64,
}

impl World {
    /// Runs `wake` as a turn in the first tick after `delay`, unless the open turn is undone.
    pub(crate) fn wake_after(&mut self, delay: Duration, wake: Wake) {
        self.alarms.last_number += 1;
        let key = (self.clock.now().saturating_add(delay), self.alarms.last_number);
        self.alarms.waiting.insert(key, wake);
        self.record(Entry::Alarm(key));
    }

    /// The alarms that are due now. One that is set later in this tick waits for the next.
    pub(super) fn due_alarms(&self) -> Vec<AlarmKey> {
        let due = self.alarms.waiting.range(..=(self.clock.now(), u64::MAX));
        due.map(|(key, _)| *key).collect()
    }

    pub(super) fn run_alarms(&mut self, due: Vec<AlarmKey>) {
        for key in due {
            if let Some(wake) = self.alarms.waiting.remove(&key) {
                let _ =
                    self.isolated(Input::Other, |world| world.run_game_code(world.context, wake));
            }
        }
    }
}
