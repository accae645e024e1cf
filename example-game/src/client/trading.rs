//! Bots that trade with one another, and do nothing else that changes gold or items.
//!
//! Each goes at its own pace, so the others trade on while one waits for its node.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::try_join_all;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::time::{Instant, sleep};
use xmldef_rt::EntityRef;
use xmldef_rt::entity::{AskError, RefusalReason};

use super::{FRAME, Session, hunting};
use crate::Outcome;
use crate::protocol::entities::avatar::{self, Avatar, base, cell};
use crate::protocol::trade::{Goods, Offer};

/// How long a bot waits for an offer before it asks another bot.
const OFFER_PATIENCE: Duration = Duration::from_secs(1);

/// Plays until each bot has accepted `trades` offers. Bots that `wander` go in and out of dungeons,
/// which a cluster puts on other nodes.
pub async fn trade(bots: &mut [Session], trades: u64, wander: bool) -> Outcome {
    let mut market = Market { seats: Vec::new(), unfinished: Cell::new(bots.len()) };
    let mut traders = Vec::new();
    for (seat, bot) in bots.iter_mut().enumerate() {
        let (sender, wishes) = mpsc::unbounded_channel();
        market.seats.push(sender);
        let earlier = bot.retry(async |bot| Ok(bot.avatar()?.trades)).await?;
        let first_stay = if seat % 2 == 1 { Duration::ZERO } else { stay() };
        let trader = Trader {
            seat,
            goal: trades.saturating_add(earlier.into()),
            is_finished: false,
            wishes,
            wish_at: Instant::now(),
            refused: Vec::new(),
            wander_at: wander.then(|| Instant::now() + first_stay),
        };
        traders.push((trader, bot));
    }
    try_join_all(traders.into_iter().map(|(trader, bot)| trader.play(bot, &market))).await?;
    Ok(())
}

/// Where the bots agree on their trades, as players would in a chat.
struct Market {
    seats: Vec<UnboundedSender<Wish>>,
    unfinished: Cell<usize>,
}

/// A bot asks another for an offer.
struct Wish {
    partner: EntityRef<Avatar>,
    pays: Goods,
}

struct Trader {
    seat: usize,
    /// What the avatar's count of trades must reach. The server's count is right even if an answer is lost.
    goal: u64,
    is_finished: bool,
    wishes: UnboundedReceiver<Wish>,
    wish_at: Instant,
    /// An offer stays until it is accepted, so these need no second try.
    refused: Vec<Offer>,
    wander_at: Option<Instant>,
}

impl Trader {
    async fn play(mut self, bot: &mut Session, market: &Market) -> Outcome {
        while market.unfinished.get() > 0 {
            bot.retry(async |bot| self.step(bot, market).await).await?;
        }
        if self.wander_at.is_some() {
            bot.retry(hunting::go_home).await?;
        }
        Ok(())
    }

    async fn step(&mut self, bot: &mut Session, market: &Market) -> Outcome {
        bot.exchange()?;
        self.wander(bot).await?;
        while let Ok(wish) = self.wishes.try_recv() {
            make_offer(bot, wish)?;
        }
        let avatar = bot.avatar()?;
        if !self.is_finished && u64::from(avatar.trades) >= self.goal {
            self.is_finished = true;
            market.unfinished.set(market.unfinished.get() - 1);
        }
        if !self.is_finished {
            self.refused.retain(|offer| avatar.offers.contains(offer));
            let open = avatar.offers.iter().find(|offer| !self.refused.contains(offer));
            if let Some(offer) = open.cloned() {
                return self.accept(bot, offer).await;
            }
            self.wish(avatar, market);
        }
        tokio::select! {
            Some(wish) = self.wishes.recv() => make_offer(bot, wish)?,
            () = bot.uplink.arrival() => {}
            () = sleep(FRAME) => {}
        }
        Ok(())
    }

    async fn wander(&mut self, bot: &mut Session) -> Outcome {
        if self.wander_at.is_none_or(|wander_at| Instant::now() < wander_at) {
            return Ok(());
        }
        if bot.replicas.space().is_some_and(|space| space.name() == "dungeon") {
            bot.avatar()?.call(cell::GoHome {});
        } else {
            bot.avatar()?.call(cell::EnterDungeon {});
        }
        bot.catch_up().await?;
        self.wander_at = Some(Instant::now() + stay());
        Ok(())
    }

    /// Asks any other bot for an offer. A lone bot asks itself.
    fn wish(&mut self, avatar: avatar::Client<'_>, market: &Market) {
        if Instant::now() < self.wish_at {
            return;
        }
        self.wish_at = Instant::now() + OFFER_PATIENCE;
        let count = market.seats.len();
        let other = (self.seat + fastrand::usize(1..count.max(2))) % count;
        let wish = Wish { pays: some_goods_of(&avatar), partner: avatar.into() };
        let _ = market.seats[other].send(wish);
    }

    async fn accept(&mut self, bot: &mut Session, offer: Offer) -> Outcome {
        let answer = bot.avatar()?.ask_async(base::Accept(offer.clone()));
        match bot.until(answer).await? {
            Ok(receipt) => println!("{} makes its trade {}", bot.account, receipt.number),
            // One of the two has given the goods away in another trade, or the sender is gone.
            Err(AskError::Declared(_)) => self.refused.push(offer),
            // The link or a node was lost, or the avatar was between two nodes. Its replica will tell.
            Err(
                AskError::OutcomeUnknown
                | AskError::NotSent
                | AskError::Refused(RefusalReason::NotInView | RefusalReason::Failed),
            ) => bot.frame().await?,
            Err(error) => return Err(format!("a trade of {} fails: {error}", bot.account).into()),
        }
        self.wish_at = Instant::now();
        Ok(())
    }
}

/// If the offer does not arrive, its partner asks again.
fn make_offer(bot: &Session, wish: Wish) -> Outcome {
    let avatar = bot.avatar()?;
    let gives = some_goods_of(&avatar);
    // Its answer can only say that the partner is gone.
    drop(avatar.ask_async(base::Offer { partner: wish.partner, gives, wants: wish.pays }));
    Ok(())
}

/// Up to about half of what it has, since a bot is in several trades at once.
fn some_goods_of(avatar: &avatar::Client<'_>) -> Goods {
    let mut goods = Goods { gold: fastrand::u32(..=avatar.gold.div_ceil(2)), ..Goods::default() };
    if let Some(stack) = fastrand::choice(&avatar.bag) {
        goods.item = stack.name.clone();
        goods.count = fastrand::u16(..=stack.count.div_ceil(2));
    }
    goods
}

/// How long a bot stays in a space. It may enter a dungeon only once a second.
fn stay() -> Duration {
    Duration::from_millis(fastrand::u64(1000..4000))
}
