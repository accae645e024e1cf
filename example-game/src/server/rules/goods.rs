//! An avatar's base part: its gold, its bag and its trades.

use xmldef_rt::entity::{Ref, World};

use super::Rules;
use crate::protocol::entities::avatar::{self, Avatar, base};
use crate::protocol::trade::{Goods, Offer, Offered, Receipt, TradeError};
use crate::protocol::world::Stack;

/// What chests hold.
pub const TREASURES: [&str; 3] = ["sword", "bread", "shield"];

const GOLD_IN_A_FIND: u32 = 5;

/// What a new account starts with.
pub fn newcomer() -> Avatar {
    let mut avatar = Avatar::default();
    avatar.base.gold = 100;
    avatar.base.bag.push(Stack { name: "bread".into(), count: 5, ..Stack::default() });
    avatar
}

impl avatar::BaseBehaviour for Rules {
    fn stow(&mut self, this: &mut avatar::Base<'_>, find: base::Stow) {
        let finder = this.to_ref();
        let goods = Goods { gold: GOLD_IN_A_FIND, item: find.item, count: 1 };
        if give(this.world_mut(), finder, &goods).is_err() {
            // This also brings back the corpse that was looted.
            this.world_mut().abort_turn();
        }
    }

    fn offer(
        &mut self,
        this: &mut avatar::Base<'_>,
        terms: base::Offer,
    ) -> Result<Offered, TradeError> {
        let sender = this.to_ref();
        let world = this.world_mut();
        let partner = world.find::<Avatar>(terms.partner).ok_or(TradeError::NoPartner)?;
        let mut partner = world.base(partner).ok_or(TradeError::NoPartner)?;

        // One offer from each player who is still here, so that the list cannot be flooded.
        let mut offers = partner.offers.clone();
        offers.retain(|offer| {
            offer.sender != sender && partner.world().find::<Avatar>(offer.sender).is_some()
        });
        offers.push(Offer { sender: sender.into(), gives: terms.gives, wants: terms.wants });
        partner.set_offers(offers);
        Ok(Offered::default())
    }

    /// Each `?` undoes all that came before it, on both sides.
    fn accept(&mut self, this: &mut avatar::Base<'_>, offer: Offer) -> Result<Receipt, TradeError> {
        // The client repeats the terms, so the sender cannot change them at the last moment.
        let position = this.offers.iter().position(|open| *open == offer);
        this.edit_offers().remove(position.ok_or(TradeError::NoSuchOffer)?);

        let receiver = this.to_ref();
        let world = this.world_mut();
        let sender = world.find::<Avatar>(offer.sender).ok_or(TradeError::NoPartner)?;
        // Both pay before either gains, so nobody pays with what the trade brings.
        take(world, sender, &offer.gives)?;
        take(world, receiver, &offer.wants)?;
        give(world, sender, &offer.wants)?;
        give(world, receiver, &offer.gives)?;

        this.set_trades(this.trades.saturating_add(1));
        Ok(Receipt { number: this.trades })
    }
}

fn give(world: &mut World, avatar: Ref<Avatar>, goods: &Goods) -> Result<(), TradeError> {
    let mut avatar = world.base(avatar).ok_or(TradeError::NoPartner)?;
    let gold = avatar.gold.checked_add(goods.gold).ok_or(TradeError::NoRoom)?;
    let count =
        count_of(&avatar, &goods.item).checked_add(goods.count).ok_or(TradeError::NoRoom)?;
    avatar.set_gold(gold);
    set_count(&mut avatar, &goods.item, count);
    Ok(())
}

fn take(world: &mut World, avatar: Ref<Avatar>, goods: &Goods) -> Result<(), TradeError> {
    let mut avatar = world.base(avatar).ok_or(TradeError::NoPartner)?;
    let gold = avatar.gold.checked_sub(goods.gold).ok_or(TradeError::TooPoor)?;
    let count =
        count_of(&avatar, &goods.item).checked_sub(goods.count).ok_or(TradeError::TooPoor)?;
    avatar.set_gold(gold);
    set_count(&mut avatar, &goods.item, count);
    Ok(())
}

fn count_of(avatar: &avatar::Base<'_>, item: &str) -> u16 {
    avatar.bag.iter().find(|stack| stack.name == item).map_or(0, |stack| stack.count)
}

fn set_count(avatar: &mut avatar::Base<'_>, item: &str, count: u16) {
    let bag = avatar.edit_bag();
    match bag.iter_mut().find(|stack| stack.name == item) {
        Some(stack) => stack.count = count,
        None => bag.push(Stack { name: item.into(), count, ..Stack::default() }),
    }
    bag.retain(|stack| stack.count > 0);
}
