//! Bots that trade with one another, and do nothing else that changes gold or items.

use xmldef_rt::entity::AskError;

use super::Session;
use crate::Outcome;
use crate::protocol::entities::avatar::{self, base};
use crate::protocol::trade::{Goods, Offer, TradeError};

/// Plays rounds until each bot has accepted `trades` offers.
pub async fn trade(bots: &mut [Session], trades: u64) -> Outcome {
    let mut trades_left = vec![trades; bots.len()];
    while trades_left.iter().any(|left| *left > 0) {
        // In a round, each bot gets an offer from the one that is so many places after it.
        // A lone bot gets its own.
        let shift = fastrand::usize(1..bots.len().max(2));
        let mut offers = Vec::new();
        for (partner, left) in trades_left.iter().enumerate() {
            if *left > 0 {
                offers.push(propose(bots, (partner + shift) % bots.len(), partner)?);
            }
        }
        make_offers(bots, &offers).await?;
        for partner in accept_offers(bots, &offers).await? {
            trades_left[partner] -= 1;
        }
    }
    Ok(())
}

/// An offer, with the positions of its two bots.
struct Proposal {
    sender: usize,
    partner: usize,
    offer: Offer,
}

fn propose(bots: &[Session], sender: usize, partner: usize) -> Outcome<Proposal> {
    let gives = some_goods_of(&bots[sender].avatar()?);
    let wants = some_goods_of(&bots[partner].avatar()?);
    let offer = Offer { sender: bots[sender].avatar()?.into(), gives, wants };
    Ok(Proposal { sender, partner, offer })
}

/// Up to about half of what it has, since a bot is in two trades of a round.
fn some_goods_of(avatar: &avatar::Client<'_>) -> Goods {
    let mut goods = Goods { gold: fastrand::u32(..=avatar.gold.div_ceil(2)), ..Goods::default() };
    if let Some(stack) = fastrand::choice(&avatar.bag) {
        goods.item = stack.name.clone();
        goods.count = fastrand::u16(..=stack.count.div_ceil(2));
    }
    goods
}

async fn make_offers(bots: &mut [Session], proposals: &[Proposal]) -> Outcome {
    let mut answers = Vec::new();
    for Proposal { sender, partner, offer } in proposals {
        let terms = base::Offer {
            partner: bots[*partner].avatar()?.into(),
            gives: offer.gives.clone(),
            wants: offer.wants.clone(),
        };
        answers.push((*sender, bots[*sender].avatar()?.ask_async(terms)));
        bots[*sender].exchange()?;
    }
    for (sender, answer) in answers {
        bots[sender].until(answer).await?.map_err(|error| format!("an offer fails: {error}"))?;
    }
    Ok(())
}

/// Returns the positions of the bots whose trades were made.
async fn accept_offers(bots: &mut [Session], proposals: &[Proposal]) -> Outcome<Vec<usize>> {
    let mut answers = Vec::new();
    for Proposal { partner, offer, .. } in proposals {
        answers.push((*partner, bots[*partner].avatar()?.ask_async(base::Accept(offer.clone()))));
        bots[*partner].exchange()?;
    }
    let mut traders = Vec::new();
    for (partner, answer) in answers {
        let name = bots[partner].avatar()?.name.clone();
        match bots[partner].until(answer).await? {
            Ok(receipt) => {
                println!("{name} makes its trade {}", receipt.number);
                traders.push(partner);
            }
            // One of the two bots has given the goods away in its other trade.
            Err(AskError::Declared(TradeError::TooPoor | TradeError::NoRoom)) => {}
            Err(error) => return Err(format!("a trade of {name} fails: {error}").into()),
        }
    }
    Ok(traders)
}
