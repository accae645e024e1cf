//! Clients that log in, chat, walk, fight and loot.

use xmldef_rt::tokio::Router;

use super::Session;
use crate::protocol::chat::{Say, say::Content};
use crate::protocol::common::Vector3;
use crate::protocol::entities::monster::{self, Monster};
use crate::protocol::entities::{avatar, combat};
use crate::protocol::inventory::Loot;
use crate::protocol::movement::{MoveMode, MoveRequest};
use crate::protocol::routes;
use crate::{Outcome, REACH};

pub async fn play(address: &str, count: u16, hunts: u32) -> Outcome {
    let mut bots = Vec::new();
    for number in 1..=count {
        bots.push(arrive(address, number).await?);
    }
    // The second breaks the schema's `minLength`, so no handler ever sees it, and the bot is told.
    for text in ["well met, any dragon here?", ""] {
        let say = Say { content: Some(Content::Text(text.into())) };
        bots[bots.len() - 1].server.send::<routes::ChatSay>(&say)?;
    }
    for hunting in Vec::from_iter(bots.into_iter().map(|bot| tokio::spawn(hunt(bot, hunts)))) {
        println!("{}", hunting.await??);
    }
    Ok(())
}

async fn arrive(address: &str, number: u16) -> Outcome<Session> {
    let name = format!("bot{number}");
    let is_first = number == 1;
    let pushes = Router::new().on_send(routes::ChatHeard, move |_, heard| async move {
        if is_first && let Some(Content::Text(text)) = heard.said.content {
            println!("bot1 hears {}: {text}", heard.speaker);
        }
    });
    let mut bot = Session::connect(address, pushes).await?;
    if is_first && let Some(error) = bot.try_password(&name, "guess").await? {
        println!("{name} tries \"guess\" and gets {error:?}");
    }
    bot.enter(&name).await?;
    println!("{name} arrives {}", describe(&bot.avatar()?));
    Ok(bot)
}

/// Returns what to say of the bot.
async fn hunt(mut bot: Session, hunts: u32) -> Outcome<String> {
    let finds = |bot: &Session| {
        bot.avatar()
            .map(|avatar| avatar.bag.iter().map(|stack| u32::from(stack.count)).sum::<u32>())
    };
    // One find is in a chest, and each other on a monster.
    let wanted = finds(&bot)?.saturating_add(hunts).saturating_add(1);
    let mut chests = bot.server.stream::<routes::BagLoot>(&Loot { chests: 1 });
    while chests.next().await?.is_some() {}
    while finds(&bot)? < wanted {
        act(&bot)?;
        bot.frame().await?;
    }
    // What it has begun is finished before it tells what it has.
    for _ in 0..4 {
        bot.frame().await?;
    }
    bot.server.disconnect("done playing");
    bot.server.closed().await;
    let avatar = bot.avatar()?;
    Ok(format!("{} leaves {}", avatar.name, describe(&avatar)))
}

fn act(bot: &Session) -> Outcome {
    let avatar = bot.avatar()?;
    let distance = |monster: &monster::Client<'_>| monster.pose().distance_to(&avatar.pose());
    let monsters = bot.replicas.all::<Monster>();
    let prey = monsters.min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let [x, y, z] = prey.as_ref().map_or([0.0; 3], |prey| prey.pose().position);
    bot.server.send::<routes::AvatarMove>(&MoveRequest {
        position: Vector3 { x, y, z },
        mode: MoveMode::Run,
    })?;
    match prey.filter(|prey| distance(prey) < REACH) {
        Some(prey) if prey.combat.hp == 0 => prey.call(monster::cell::Loot {}),
        Some(prey) => avatar
            .component(avatar::slots::COMBAT)
            .call(combat::cell::Attack { target: prey.into() }),
        None => false,
    };
    Ok(())
}

fn describe(avatar: &avatar::Client<'_>) -> String {
    let stacks = avatar.bag.iter().map(|stack| format!(", {} {}", stack.count, stack.name));
    format!("at level {} with {} gold{}", avatar.level, avatar.gold, String::from_iter(stacks))
}
