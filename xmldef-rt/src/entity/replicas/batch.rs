//! Applying a batch, which holds the updates of many entities and names them by their seats.

use super::Replicas;
use super::apply::Step;
use super::error::Fault;
use crate::entity::record::Take;
use crate::entity::record::batch::{CODES_A_BYTE, NEW_OCCUPANT, code, implied_flags};
use crate::wire::Input;

impl Replicas {
    pub(super) fn apply_batch(
        &mut self,
        first_seat: u32,
        mut batch: Input<'_>,
        steps: &mut Vec<Step<'_>>,
    ) -> Result<(), Fault> {
        let usual_flags: [u8; 2] = batch.array()?;
        let codes = batch.delimited()?.rest();
        for place in 0..codes.len() * CODES_A_BYTE {
            let seat = first_seat.wrapping_add(place as u32);
            let code = codes[place / CODES_A_BYTE] >> (2 * (place % CODES_A_BYTE)) & 0b11;
            if code == code::NO_UPDATE {
                continue;
            }
            let flags = match implied_flags(usual_flags, code) {
                Some(flags) => flags,
                None => self.read_flags(seat, &mut batch)?,
            };
            let id = *self.seats.get(&seat).ok_or(Fault::EmptySeat(seat))?;
            self.update(id, flags, false, &mut batch, steps)?;
        }
        Ok(())
    }

    fn read_flags(&mut self, seat: u32, batch: &mut Input<'_>) -> Result<u8, Fault> {
        let [flags] = batch.array()?;
        if flags != NEW_OCCUPANT {
            return Ok(flags);
        }
        self.seats.insert(seat, batch.entity()?);
        let [flags] = batch.array()?;
        Ok(flags)
    }
}
