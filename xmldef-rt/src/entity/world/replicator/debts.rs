//! The sender pays: what each client's calls have made the world send.

use rustc_hash::FxHashMap;

use crate::entity::ids::ClientId;

/// How many ticks' allowance a client may use at once.
const BURST_TICKS: usize = 20;

/// A call that would have to wait for more ticks than this is refused instead.
const MAX_WAIT_TICKS: usize = 200;

/// The viewers of a call are counted only in the tick, so this is as much as a client may have made
/// before then. Its further calls wait for that tick.
const MAX_UNCOUNTED_BYTES: usize = 32 << 10;

/// Whether a client's next call may run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Clear,
    /// It should wait for the next tick.
    Uncounted,
    /// It must wait for some ticks.
    InDebt,
    /// It must be refused.
    DeepInDebt,
}

pub(in crate::entity::world) struct Debts {
    per_tick: usize,
    /// Only clients that owe something are here.
    accounts: FxHashMap<ClientId, Account>,
}

#[derive(Default)]
struct Account {
    owed: usize,
    uncounted: usize,
}

impl Debts {
    pub fn new(per_tick: usize) -> Self {
        Self { per_tick, accounts: FxHashMap::default() }
    }

    /// Charges for `bytes` that were sent.
    pub fn charge(&mut self, client: ClientId, bytes: usize) {
        let account = self.accounts.entry(client).or_default();
        account.owed = account.owed.saturating_add(bytes);
    }

    /// Charges for `bytes` that a call brought or made, and that may yet go to many viewers.
    pub fn charge_uncounted(&mut self, client: ClientId, bytes: usize) {
        let account = self.accounts.entry(client).or_default();
        account.owed = account.owed.saturating_add(bytes);
        account.uncounted += bytes;
    }

    /// Has the client's calls refused for a while.
    pub fn penalise(&mut self, client: ClientId) {
        self.charge(client, self.per_tick.saturating_mul(4 * MAX_WAIT_TICKS));
    }

    pub fn standing(&self, client: ClientId) -> Standing {
        let Some(account) = self.accounts.get(&client) else { return Standing::Clear };
        if account.owed > self.per_tick.saturating_mul(BURST_TICKS + MAX_WAIT_TICKS) {
            Standing::DeepInDebt
        } else if account.owed > self.per_tick.saturating_mul(BURST_TICKS) {
            Standing::InDebt
        } else if account.uncounted > MAX_UNCOUNTED_BYTES {
            Standing::Uncounted
        } else {
            Standing::Clear
        }
    }

    pub fn end_tick(&mut self) {
        self.accounts.retain(|_, account| {
            *account = Account { owed: account.owed.saturating_sub(self.per_tick), uncounted: 0 };
            account.owed > 0
        });
    }

    pub fn forgive(&mut self, client: ClientId) {
        self.accounts.remove(&client);
    }
}
