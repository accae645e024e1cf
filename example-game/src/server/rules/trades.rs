//! An avatar's base part, which trades.
//!
//! Between two players on one node, a trade is one turn. Across nodes it is three, and between them
//! a durable call holds the goods in escrow:
//!
//! 1. `accept`: the accepter pays, and calls `settle`.
//! 2. `settle`: the offer's sender pays, is paid, and calls `deliver`. Or it refuses.
//! 3. `deliver`: the accepter is paid. After a refusal, `call_failed` refunds it instead.

use xmldef_rt::entity::FailedCall;

use super::Rules;
use super::goods::{self, give, open_parcels, receive, take};
use crate::protocol::entities::avatar::{self, Avatar, base};
use crate::protocol::trade::{Goods, Offer, Offered, Receipt, TradeError};

/// A further offer replaces the oldest.
const MAX_OFFERS: usize = 32;

impl avatar::BaseBehaviour for Rules {
    fn stow(&mut self, this: &mut avatar::Base<'_>, find: base::Stow) {
        goods::stow(this, find.item);
    }

    fn offer(
        &mut self,
        this: &mut avatar::Base<'_>,
        terms: base::Offer,
    ) -> Result<Offered, TradeError> {
        let world = this.world();
        let partner = world.find_anywhere::<Avatar>(terms.partner).ok_or(TradeError::NoPartner)?;
        let offer = Offer { sender: this.to_ref().into(), gives: terms.gives, wants: terms.wants };
        // An offer moves nothing, so a plain call will do, which a crash may lose.
        world.base_of(partner).call(base::ShowOffer(offer));
        Ok(Offered::default())
    }

    fn show_offer(&mut self, this: &mut avatar::Base<'_>, offer: Offer) {
        let mut offers = this.offers.clone();
        // One from each player, so that nobody can crowd the others out.
        offers.retain(|earlier| earlier.sender != offer.sender);
        if offers.len() == MAX_OFFERS {
            offers.remove(0);
        }
        offers.push(offer);
        this.set_offers(offers);
    }

    /// Each `?` undoes all that came before it, on both sides.
    fn accept(&mut self, this: &mut avatar::Base<'_>, offer: Offer) -> Result<Receipt, TradeError> {
        // The client repeats the terms, so the sender cannot change them at the last moment.
        let position = this.offers.iter().position(|open| *open == offer);
        this.edit_offers().remove(position.ok_or(TradeError::NoSuchOffer)?);
        let sender = this.world().find_anywhere::<Avatar>(offer.sender);
        let sender = sender.ok_or(TradeError::NoPartner)?;

        take(this, &offer.wants)?;
        if this.world().is_here(sender) {
            let mut sender = this.world_mut().base(sender).ok_or(TradeError::NoPartner)?;
            swap(&mut sender, &offer.gives, &offer.wants)?;
            give(this, &offer.gives)?;
            open_parcels(this);
        } else {
            let world = this.world();
            let accepter = world.row_of(this.to_ref()).expect("each avatar is stored");
            let settle = base::Settle { held: offer.wants, wanted: offer.gives, accepter };
            world.base_of(sender).call(settle);
        }
        this.set_trades(this.trades.saturating_add(1));
        Ok(Receipt { number: this.trades })
    }

    fn settle(
        &mut self,
        this: &mut avatar::Base<'_>,
        settle: base::Settle,
    ) -> Result<(), TradeError> {
        swap(this, &settle.wanted, &settle.held)?;
        // By its row, as the accepter may have logged out by now.
        this.world().base_of_row(settle.accepter).call(base::Deliver { held: settle.wanted });
        Ok(())
    }

    fn deliver(&mut self, this: &mut avatar::Base<'_>, delivery: base::Deliver) {
        receive(this, delivery.held);
    }

    /// What a call held goes back to the avatar that has paid it.
    fn call_failed(&mut self, this: &mut avatar::Base<'_>, failed: &FailedCall) {
        if let Some(settle) = failed.arguments::<Avatar, base::Settle>() {
            receive(this, settle.held);
        }
        // Only an account that has been deleted takes no delivery.
        if let Some(delivery) = failed.arguments::<Avatar, base::Deliver>() {
            receive(this, delivery.held);
        }
    }
}

/// The avatar pays before it gains, so that it cannot pay with what the trade brings.
fn swap(avatar: &mut avatar::Base<'_>, pays: &Goods, gains: &Goods) -> Result<(), TradeError> {
    take(avatar, pays)?;
    give(avatar, gains)?;
    open_parcels(avatar);
    Ok(())
}
