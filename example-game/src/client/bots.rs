//! Clients that log in, trade, chat, hunt and leave.

use std::time::Duration;

use futures_util::future::try_join_all;
use futures_util::stream::{self, StreamExt, TryStreamExt};
use xmldef_rt::tokio::Router;

use super::{CLUSTER_PATIENCE, PATIENCE, Session, hunting, trading};
use crate::Outcome;
use crate::protocol::chat::say::Content;
use crate::protocol::entities::avatar;
use crate::protocol::leaderboard::Top;
use crate::protocol::routes;

/// With hundreds at once, the last would wait past the route's `timeoutMs`.
const LOGINS_AT_ONCE: usize = 25;

/// Has each of `count` bots complete `trades` trades, and then loot `hunts` monsters.
pub async fn play(addresses: &[String], count: u16, trades: u64, hunts: u32) -> Outcome {
    let patience = if addresses.len() > 1 {
        CLUSTER_PATIENCE
    } else if trades > 0 {
        // So that a script which kills the only server sees its traders end.
        Duration::ZERO
    } else {
        PATIENCE
    };
    let logins = stream::iter(1..=count).map(|number| arrive(addresses, number, patience));
    let mut bots: Vec<Session> = logins.buffered(LOGINS_AT_ONCE).try_collect().await?;
    if trades > 0 {
        trading::trade(&mut bots, trades, hunts == 0).await?;
    }
    if hunts > 0 {
        chat(&bots[bots.len() - 1])?;
        let mut hunters = Vec::new();
        for (index, bot) in bots.into_iter().enumerate() {
            let starts_in_a_dungeon = index % 3 == 2;
            hunters.push(hunting::hunt(bot, hunts, starts_in_a_dungeon));
        }
        bots = try_join_all(hunters).await?;
    }
    let top = Top { count: 3 };
    let look_up = async |bot: &mut Session| {
        bot.catch_up().await?;
        Ok(bot.server.call::<routes::LeaderboardRichest>(&top).await?)
    };
    let leaderboard = bots[0].retry(look_up).await?;
    for (index, place) in leaderboard.places.iter().enumerate() {
        println!("number {} is {}, with {} gold", index + 1, place.name.escape_debug(), place.gold);
    }
    try_join_all(bots.into_iter().map(leave)).await?;
    Ok(())
}

async fn arrive(addresses: &[String], number: u16, patience: Duration) -> Outcome<Session> {
    let name = format!("bot{number}");
    let is_first = number == 1;
    let pushes = Router::new().on_send(routes::ChatHeard, move |_, heard| async move {
        if is_first && let Some(Content::Text(text)) = heard.said.content {
            println!("bot1 hears {}", chat_line(&heard.speaker, &text));
        }
    });
    // Each bot starts at another server, and knows the rest.
    let mut addresses = addresses.to_vec();
    let first = usize::from(number - 1) % addresses.len();
    addresses.rotate_left(first);
    let mut bot = Session::connect(addresses, &name, pushes, patience).await?;
    if is_first && let Ok(Some(error)) = bot.try_password("guess").await {
        println!("{name} tries \"guess\" and gets {error:?}");
    }
    if let Err(error) = bot.enter().await {
        if bot.addresses.len() == 1 {
            return Err(error);
        }
        bot.log_in_again().await?;
    }
    println!("{name} arrives {}", bot.retry(async |bot| Ok(describe(&bot.avatar()?))).await?);
    Ok(bot)
}

fn chat(bot: &Session) -> Outcome {
    // The second breaks the schema's `minLength`, so no handler ever sees it, and the bot is told.
    for text in ["well met, any dragon here?", ""] {
        bot.say(text)?;
    }
    Ok(())
}

async fn leave(mut bot: Session) -> Outcome {
    let take_stock = async |bot: &mut Session| {
        bot.catch_up().await?;
        Ok(describe(&bot.avatar()?))
    };
    let stock = bot.retry(take_stock).await?;
    bot.server.disconnect("done playing");
    bot.server.closed().await;
    println!("{} leaves {stock}", bot.account);
    Ok(())
}

fn describe(avatar: &avatar::Client<'_>) -> String {
    let stacks = avatar.bag.iter().map(|stack| format!(", {} {}", stack.count, stack.name));
    format!("at level {} with {} gold{}", avatar.level, avatar.gold, String::from_iter(stacks))
}

/// Other players write both parts, so neither may add a line or send a command to the terminal.
fn chat_line(speaker: &str, text: &str) -> String {
    format!("{}: {}", speaker.escape_debug(), text.escape_debug())
}

#[cfg(test)]
mod tests {
    use super::chat_line;

    #[test]
    fn what_a_player_says_cannot_control_the_terminal() {
        assert_eq!(chat_line("ann", "well met"), "ann: well met");
        assert_eq!(chat_line("a\nb", "\x1b[2J"), r"a\nb: \u{1b}[2J");
    }
}
