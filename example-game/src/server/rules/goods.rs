//! An avatar's gold and its bag.

use crate::protocol::entities::avatar::{self, Avatar};
use crate::protocol::trade::{Goods, TradeError};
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

pub fn stow(avatar: &mut avatar::Base<'_>, item: String) {
    let find = Goods { gold: GOLD_IN_A_FIND, item, count: 1 };
    if give(avatar, &find).is_err() {
        // This also brings back the corpse that was looted.
        avatar.world_mut().abort_turn();
    }
}

pub fn take(avatar: &mut avatar::Base<'_>, goods: &Goods) -> Result<(), TradeError> {
    let gold = avatar.gold.checked_sub(goods.gold).ok_or(TradeError::TooPoor)?;
    let count =
        count_of(avatar, &goods.item).checked_sub(goods.count).ok_or(TradeError::TooPoor)?;
    avatar.set_gold(gold);
    set_count(avatar, &goods.item, count);
    Ok(())
}

/// Gives all of the goods or none.
pub fn give(avatar: &mut avatar::Base<'_>, goods: &Goods) -> Result<(), TradeError> {
    let gold = avatar.gold.checked_add(goods.gold).ok_or(TradeError::NoRoom)?;
    let count = count_of(avatar, &goods.item).checked_add(goods.count).ok_or(TradeError::NoRoom)?;
    avatar.set_gold(gold);
    set_count(avatar, &goods.item, count);
    Ok(())
}

/// Gives goods that it is too late to refuse. With no room for them, they wait as a parcel.
pub fn receive(avatar: &mut avatar::Base<'_>, goods: Goods) {
    if give(avatar, &goods).is_err() {
        avatar.edit_parcels().push(goods);
    }
    open_parcels(avatar);
}

/// Opens those for which there is room now.
pub fn open_parcels(avatar: &mut avatar::Base<'_>) {
    let mut parcels = avatar.parcels.clone();
    parcels.retain(|parcel| give(avatar, parcel).is_err());
    avatar.set_parcels(parcels);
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
