//! Bots that keep a player in a browser company: they greet, trade, and hunt at their ease.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::join_all;
use xmldef_rt::tokio::Router;

use super::{Session, hunting};
use crate::Outcome;
use crate::protocol::entities::avatar::{Avatar, base};
use crate::protocol::movement::MoveMode;
use crate::protocol::trade::{Goods, Offer};

pub const NAMES: [&str; 3] = ["fern-bot", "moss-bot", "reed-bot"];
const GOLD_FOR_AN_ITEM: u32 = 5;

/// Slow enough to leave most monsters to the players.
const PAUSE: Duration = Duration::from_millis(1200);

/// Plays until the server stops.
pub async fn play(address: &str) {
    let companions = NAMES.map(|name| async move {
        if let Err(error) = keep_company(address, name).await {
            eprintln!("{name} leaves: {error}");
        }
    });
    join_all(companions).await;
}

async fn keep_company(address: &str, name: &str) -> Outcome {
    let addresses = vec![address.into()];
    let mut bot = Session::connect(addresses, name, Router::new(), Duration::ZERO).await?;
    bot.enter().await?;
    let mut greeted = BTreeSet::from(NAMES.map(String::from));
    let mut refused = Vec::new();
    loop {
        if let Err(error) = take_a_turn(&mut bot, &mut greeted, &mut refused).await {
            if !bot.server.is_connected() {
                return Ok(());
            }
            bot.recover(error).await?;
        }
    }
}

async fn take_a_turn(
    bot: &mut Session,
    greeted: &mut BTreeSet<String>,
    refused: &mut Vec<Offer>,
) -> Outcome {
    bot.until(tokio::time::sleep(PAUSE)).await?;
    if bot.account == NAMES[0] {
        greet_a_newcomer(bot, greeted)?;
    }
    answer_offers(bot, refused).await?;
    // Each has its own share of the monsters, or all three would walk as one.
    hunting::act(bot, MoveMode::Walk, |monster| {
        NAMES[monster.id().0 as usize % NAMES.len()] == bot.account
    })
}

fn greet_a_newcomer(bot: &Session, greeted: &mut BTreeSet<String>) -> Outcome {
    let mut avatars = bot.replicas.all::<Avatar>();
    let Some(newcomer) = avatars.find(|avatar| !greeted.contains(&avatar.name)) else {
        return Ok(());
    };
    greeted.insert(newcomer.name.clone());
    bot.say(&format!("Welcome, {}! Good hunting.", newcomer.name))?;
    let gives = Goods { gold: GOLD_FOR_AN_ITEM, ..Goods::default() };
    let wants = Goods { item: "bread".into(), count: 1, ..Goods::default() };
    bot.avatar()?.call(base::Offer { partner: newcomer.into(), gives, wants });
    Ok(())
}

/// An offer stays until it is accepted, so `refused` has those that need no second answer.
async fn answer_offers(bot: &mut Session, refused: &mut Vec<Offer>) -> Outcome {
    let offers = bot.avatar()?.offers.clone();
    refused.retain(|offer| offers.contains(offer));
    for offer in offers {
        if refused.contains(&offer) {
            continue;
        }
        if worth(&offer.gives) < worth(&offer.wants) {
            bot.say(&format!("No deal. To me, any item is worth {GOLD_FOR_AN_ITEM} gold."))?;
            refused.push(offer);
            continue;
        }
        let answer = bot.avatar()?.ask_async(base::Accept(offer.clone()));
        if bot.until(answer).await?.is_ok() {
            bot.say("A pleasure to trade with you.")?;
        } else {
            bot.say("I would, but one of us lacks the goods.")?;
            refused.push(offer);
        }
    }
    Ok(())
}

fn worth(goods: &Goods) -> u64 {
    u64::from(goods.gold) + u64::from(goods.count) * u64::from(GOLD_FOR_AN_ITEM)
}
