//! A bot that walks, fights and loots.

use super::Session;
use crate::protocol::common::Vector3;
use crate::protocol::entities::monster::{self, Monster};
use crate::protocol::entities::{avatar, combat};
use crate::protocol::inventory::Loot;
use crate::protocol::movement::{MoveMode, MoveRequest};
use crate::protocol::routes;
use crate::{Outcome, REACH};

/// Opens a chest and loots `hunts` monsters, first those of a dungeon if the bot `delves`.
pub async fn hunt(mut bot: Session, hunts: u32, delves: bool) -> Outcome<Session> {
    // Another try could open a second chest, which does no harm.
    let set_out = async |bot: &mut Session| {
        let mut chests = bot.server.stream::<routes::BagLoot>(&Loot { chests: 1 });
        while chests.next().await?.is_some() {}
        bot.catch_up().await?;
        if delves {
            bot.avatar()?.call(avatar::cell::EnterDungeon {});
            bot.catch_up().await?;
        }
        items(bot)
    };
    let wanted = bot.retry(set_out).await?.saturating_add(hunts);
    if let Some(space) = bot.replicas.space() {
        println!("{} hunts in the {}", bot.account, space.name());
    }
    while bot.retry(play_frame).await? < wanted {}
    bot.retry(go_home).await?;
    Ok(bot)
}

pub async fn go_home(bot: &mut Session) -> Outcome {
    bot.avatar()?.call(avatar::cell::GoHome {});
    bot.catch_up().await
}

/// Hunts for one frame, and returns how many items the bot then has.
async fn play_frame(bot: &mut Session) -> Outcome<u32> {
    act(bot, MoveMode::Run, |_| true)?;
    bot.frame().await?;
    items(bot)
}

fn items(bot: &Session) -> Outcome<u32> {
    Ok(bot.avatar()?.bag.iter().map(|stack| u32::from(stack.count)).sum())
}

/// Goes to the nearest monster that `is_prey` allows, strikes it or loots it.
pub fn act(
    bot: &Session,
    mode: MoveMode,
    is_prey: impl Fn(&monster::Client<'_>) -> bool,
) -> Outcome {
    let avatar = bot.avatar()?;
    let distance = |monster: &monster::Client<'_>| monster.pose().distance_to(&avatar.pose());
    let monsters = bot.replicas.all::<Monster>().filter(is_prey);
    let Some(prey) = monsters.min_by(|a, b| distance(a).total_cmp(&distance(b))) else {
        // The dungeon is cleared, or the bot is far out in the meadow.
        avatar.call(avatar::cell::GoHome {});
        return go_to(bot, [0.0; 3], mode);
    };
    if distance(&prey) >= REACH {
        go_to(bot, prey.pose().position, mode)?;
    } else if prey.combat.hp > 0 {
        avatar.component(avatar::slots::COMBAT).call(combat::cell::Attack { target: prey.into() });
    } else {
        prey.call(monster::cell::Loot {});
    }
    Ok(())
}

fn go_to(bot: &Session, [x, y, z]: [f32; 3], mode: MoveMode) -> Outcome {
    let request = MoveRequest { position: Vector3 { x, y, z }, mode };
    Ok(bot.server.send::<routes::AvatarMove>(&request)?)
}
