//! The component with which avatars and monsters fight.

use super::Rules;
use crate::REACH;
use crate::protocol::entities::avatar::{self, Avatar};
use crate::protocol::entities::combat::{self, cell, client};
use crate::protocol::entities::monster::{self, Monster};

impl combat::CellBehaviour for Rules {
    fn attack(&mut self, this: &mut combat::Cell<'_>, attack: cell::Attack) {
        let world = this.world();
        let is_in_reach = |monster: &Monster| monster.pose.distance_to(&this.pose()) <= REACH;
        if let Some(attacker) = world.find::<Avatar>(this.id())
            && let Some(target) = world.find::<Monster>(attack.target)
            && world.space_of(target) == this.space()
            && world.get(target).is_some_and(is_in_reach)
        {
            let blow = cell::Suffer { attacker: attacker.into(), damage: this.power };
            world.cell_of(target.component(monster::slots::COMBAT)).call(blow);
        }
    }

    fn suffer(&mut self, this: &mut combat::Cell<'_>, blow: cell::Suffer) {
        let damage = blow.damage.min(this.hp);
        if damage == 0 {
            return;
        }
        this.set_hp(this.hp - damage);
        this.all_clients().call(client::OnHit { damage });
        if this.hp > 0 {
            return;
        }
        let world = this.world();
        if let Some(victor) = world.find::<Avatar>(blow.attacker) {
            world.cell_of(victor).call(avatar::cell::OnVictory {});
        }
        if let Some(fallen) = world.find::<Avatar>(this.id()) {
            world.cell_of(fallen).call(avatar::cell::GoHome {});
        }
    }
}
