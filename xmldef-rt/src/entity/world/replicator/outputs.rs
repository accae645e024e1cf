//! The outputs of all the clients that may have bytes to be taken.
//!
//! They are lent in the order in which clients are served. So a tick goes through their memory in
//! order, and a client that is sent nothing holds none.

use super::output::Output;
use crate::entity::ids::ClientId;
use crate::wire::prefetch;

/// How far ahead an output's bytes are fetched.
const OUTPUTS_AHEAD: usize = 4;

#[derive(Default)]
pub(super) struct Outputs {
    outputs: Vec<(ClientId, Output)>,
    /// So many are lent, and the rest are spare.
    lent_count: usize,
}

/// Where a client's output is, if it still has that one.
#[derive(Clone, Copy, Default)]
pub(super) struct OutputHint(usize);

impl Outputs {
    /// The output that the client has, or else an empty one.
    #[inline]
    pub fn of(&mut self, client: ClientId, hint: &mut OutputHint) -> &mut Output {
        if !self.is_lent_to(client, *hint) {
            *hint = self.lend(client);
        }
        &mut self.outputs[hint.0].1
    }

    fn is_lent_to(&self, client: ClientId, hint: OutputHint) -> bool {
        hint.0 < self.lent_count && self.outputs[hint.0].0 == client
    }

    fn lend(&mut self, client: ClientId) -> OutputHint {
        let place = self.lent_count;
        self.lent_count += 1;
        if place == self.outputs.len() {
            self.outputs.push((client, Output::default()));
        }
        let (holder, output) = &mut self.outputs[place];
        *holder = client;
        // A taker that has panicked may have left another client's bytes.
        if !output.is_empty() {
            *output = Output::default();
        }
        if let Some((_, later)) = self.outputs.get(place + OUTPUTS_AHEAD) {
            later.prefetch_room();
        }
        OutputHint(place)
    }

    /// Drops what waits for a client that has gone.
    pub fn discard(&mut self, client: ClientId, hint: OutputHint) {
        if self.is_lent_to(client, hint) {
            self.outputs[hint.0].1 = Output::default();
        }
    }

    /// Gives back the memory of the spare ones beyond `count`.
    pub fn keep_at_most(&mut self, count: usize) {
        self.outputs.truncate(count.max(self.lent_count));
    }

    /// Hands over each that has bytes. `take` must write them all.
    pub fn take(&mut self, mut take: impl FnMut(ClientId, &mut Output)) {
        // One at a time, so that a panic costs one client's bytes. The last are still in the cache.
        while self.lent_count > 0 {
            self.lent_count -= 1;
            if let Some(later) = self.lent_count.checked_sub(OUTPUTS_AHEAD) {
                prefetch(self.outputs[later].1.bytes.as_slice());
            }
            let (client, output) = &mut self.outputs[self.lent_count];
            if !output.is_empty() {
                take(*client, output);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_client_gets_the_bytes_of_one_that_had_its_output_before() {
        let mut outputs = Outputs::default();
        let [mut first, mut second] = [OutputHint::default(); 2];
        outputs.of(ClientId(1), &mut first).bytes.push(1);
        outputs.take(|_, _| ());

        outputs.of(ClientId(2), &mut second).bytes.push(2);
        outputs.of(ClientId(1), &mut first).bytes.push(3);
        outputs.of(ClientId(2), &mut second).bytes.push(4);
        outputs.of(ClientId(3), &mut OutputHint::default()).bytes.push(5);
        outputs.discard(ClientId(1), first);
        let mut taken = Vec::new();
        outputs.take(|client, output| taken.push((client.0, output.bytes.clone())));
        assert_eq!(taken, [(3, vec![5]), (2, vec![2, 4])]);
    }
}
