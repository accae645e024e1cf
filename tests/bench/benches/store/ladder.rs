//! Queries on a leaderboard, beside loading every player to find the best.

#[allow(missing_docs)]
mod schema {
    xmldef_macros::include_xmldef!("schema/ladder/manifest.xml");
}

use std::time::Instant;

use xmldef_rt::store::{RowId, Store};

use self::schema::entities::player::{Player, Property};
use crate::{Outcome, median};

const PLAYERS: usize = 20_000;
const ROUNDS: usize = 51;

/// Prints the times on the empty database at `url`.
pub async fn run(url: &str) -> Outcome {
    let store = Store::open(url, schema::DESCRIPTOR).await?;
    populate(&store).await?;
    let ladder = store.query::<Player>().descending(Property::Score).select(Property::Name);
    let middle = ladder.fetch(PLAYERS as u32 / 2).await?.next.ok_or("the ladder is too short")?;
    let late_page = ladder.clone().after(middle);
    let middle_id = late_page.fetch(1).await?.rows[0].id();

    let top_ten = median_milliseconds(|| ladder.fetch(10)).await?;
    let page = median_milliseconds(|| late_page.fetch(10)).await?;
    let rank = median_milliseconds(|| ladder.rank(middle_id)).await?;
    let start = Instant::now();
    let best = best_by_loading(&store).await?;
    let loading = start.elapsed().as_secs_f64() * 1000.0;
    assert_eq!(best, ladder.fetch(1).await?.rows[0].id());

    println!("\n| Top ten, ms | A page halfway | A rank halfway | Loading every row | Ratio |");
    println!("|--:|--:|--:|--:|--:|");
    println!("| {top_ten:.2} | {page:.2} | {rank:.2} | {loading:.0} | {:.0}× |", loading / top_ten);
    Ok(())
}

async fn populate(store: &Store) -> Outcome {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut transaction = store.transaction();
    for number in 0..PLAYERS {
        let mut player = Player::default();
        player.base.name = format!("player {number}");
        player.base.score = rng.u32(..10_000);
        player.base.bag = (1000..1030).collect();
        transaction.create(&player)?;
    }
    Ok(transaction.commit().await?)
}

async fn median_milliseconds<T, E, F>(query: impl Fn() -> F) -> Result<f64, E>
where
    F: Future<Output = Result<T, E>>,
{
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let start = Instant::now();
        query().await?;
        times.push(start.elapsed().as_secs_f64() * 1000.0);
    }
    Ok(median(times))
}

async fn best_by_loading(store: &Store) -> Outcome<RowId> {
    let mut best = (0, RowId(0));
    for id in store.ids::<Player>().await? {
        let (_, player) = store.load::<Player>(id).await?.ok_or("a player is gone")?;
        best = best.max((player.base.score, id));
    }
    Ok(best.1)
}
