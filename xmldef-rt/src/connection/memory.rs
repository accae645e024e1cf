//! What one peer holds of the server's memory, and what all hold together.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Settings;

/// Each peer may hold this much whatever the others do, so small requests always get through.
const GUARANTEED_BYTES: usize = 32 << 10;

/// What the peers of one server hold beyond their guaranteed bytes.
#[derive(Debug, Default)]
pub(crate) struct MemoryPool {
    total: AtomicUsize,
    before_login: AtomicUsize,
}

impl MemoryPool {
    #[cfg(feature = "tokio")]
    pub fn total(&self) -> usize {
        self.total.load(Ordering::Relaxed)
    }
}

/// One peer's part of a [`MemoryPool`].
#[derive(Debug, Default)]
pub(super) struct MemoryAccount {
    pool: Option<Arc<MemoryPool>>,
    /// Held outside the session, by handlers and by calls that wait for a world.
    pub reserved: usize,
    /// What the pool has been told, and whether as held before a login.
    drawn: usize,
    is_drawn_before_login: bool,
}

impl MemoryAccount {
    #[cfg(feature = "tokio")]
    pub fn join(&mut self, pool: Arc<MemoryPool>) {
        self.pool = Some(pool);
    }

    /// Tells the pool that the peer holds `held` bytes now.
    #[inline]
    pub fn report(&mut self, held: usize, is_logged_in: bool) {
        let drawn = held.saturating_sub(GUARANTEED_BYTES);
        if drawn > 0 || self.drawn > 0 {
            self.draw(drawn, !is_logged_in);
        }
    }

    fn draw(&mut self, drawn: usize, is_before_login: bool) {
        let Some(pool) = &self.pool else { return };
        pool.total.fetch_add(drawn.wrapping_sub(self.drawn), Ordering::Relaxed);
        let earlier = if self.is_drawn_before_login { self.drawn } else { 0 };
        let later = if is_before_login { drawn } else { 0 };
        pool.before_login.fetch_add(later.wrapping_sub(earlier), Ordering::Relaxed);
        self.drawn = drawn;
        self.is_drawn_before_login = is_before_login;
    }

    /// How much more the server's budget lets a peer take that holds `held` bytes.
    #[inline]
    pub fn room_in_pool(&self, held: usize, is_logged_in: bool, settings: &Settings) -> usize {
        let Some(pool) = &self.pool else { return usize::MAX };
        let limit = settings.max_server_memory;
        let mut room = limit.saturating_sub(pool.total.load(Ordering::Relaxed));
        if !is_logged_in {
            room = room.min((limit / 4).saturating_sub(pool.before_login.load(Ordering::Relaxed)));
        }
        room.saturating_add(GUARANTEED_BYTES.saturating_sub(held))
    }
}

impl Drop for MemoryAccount {
    fn drop(&mut self) {
        self.report(0, true);
    }
}
