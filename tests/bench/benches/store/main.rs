//! Saves a second on SQLite, beside writing whole rows one at a time, and then queries.
//!
//! The queries run on the empty database that `XMLDEF_BENCH_DATABASE` names, or else on SQLite.

mod ladder;
#[allow(missing_docs)]
mod schema {
    xmldef_macros::include_xmldef!("schema/world/entities.xml", serde);
}

use std::error::Error;
use std::time::Instant;

use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{Connection, SqliteConnection};
use xmldef_rt::store::{Row, Store};

use schema::entities::player::{BaseProperties, Player};
use schema::entities::types::Item;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const PLAYERS: usize = 2000;
const ROUNDS: usize = 9;

const WHOLE_ROW: &str = "UPDATE player SET name = ?, bag = ?, level = ?, experience = ?, gold = ?, hp = ?, mp = ?, \
    strength = ?, agility = ?, wisdom = ?, kills = ?, deaths = ?, quest = ?, zone = ? WHERE _id = ?";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Outcome {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let [ours, theirs] =
        ["ours.db", "theirs.db"].map(|name| folder.path().join(name).display().to_string());
    let mut players = populate(&ours).await?;
    populate(&theirs).await?;
    // As durable as the store's own connection.
    let options = SqliteConnectOptions::new().filename(theirs).journal_mode(SqliteJournalMode::Wal);
    let mut plain =
        SqliteConnection::connect_with(&options.synchronous(SqliteSynchronous::Full)).await?;

    let (mut rates, mut rng) = (<[Vec<f64>; 2]>::default(), fastrand::Rng::with_seed(7));
    for _ in 0..ROUNDS {
        players.iter_mut().for_each(|(_, player)| play(&mut player.base, &mut rng));
        let start = Instant::now();
        for saving in Vec::from_iter(players.iter().map(|(row, player)| row.save(player))) {
            saving.await?;
        }
        rates[0].push(PLAYERS as f64 / start.elapsed().as_secs_f64());

        let start = Instant::now();
        for (row, player) in &players {
            write_whole(&mut plain, row.id().0, &player.base).await?;
        }
        rates[1].push(PLAYERS as f64 / start.elapsed().as_secs_f64());
    }
    let [ours, theirs] =
        rates.map(|mut all| *all.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
    println!("| xmldef, saves a second | Whole rows, one at a time | Ratio |\n|--:|--:|--:|");
    println!("| {ours:.0} | {theirs:.0} | {:.1}× |", ours / theirs);

    let file = folder.path().join("ladder.db").display().to_string();
    ladder::run(&std::env::var("XMLDEF_BENCH_DATABASE").unwrap_or(file)).await
}

async fn populate(path: &str) -> Outcome<Vec<(Row<Player>, Player)>> {
    let (store, mut players) = (Store::open(path, schema::DESCRIPTOR).await?, Vec::new());
    for number in 0..PLAYERS {
        let bag = (0..30).map(|kind| Item { kind: 1000 + kind, count: 1 }).collect();
        let player = Player {
            base: BaseProperties { name: format!("player {number}"), bag, ..Default::default() },
        };
        players.push((store.create(&player).await?, player));
    }
    Ok(players)
}

/// Experience always changes, three other numbers each half the time, and the bag a fifth of the time.
fn play(player: &mut BaseProperties, rng: &mut fastrand::Rng) {
    player.experience += 10;
    for number in [&mut player.gold, &mut player.hp, &mut player.kills] {
        *number += u32::from(rng.bool());
    }
    player.bag[rng.usize(..30)].count += u16::from(rng.u8(..5) == 0);
}

async fn write_whole(connection: &mut SqliteConnection, id: i64, it: &BaseProperties) -> Outcome {
    let numbers = [
        it.level,
        it.experience,
        it.gold,
        it.hp,
        it.mp,
        it.strength,
        it.agility,
        it.wisdom,
        it.kills,
        it.deaths,
        it.quest,
        it.zone,
    ];
    let query = sqlx::query(WHOLE_ROW).bind(&it.name).bind(serde_json::to_string(&it.bag)?);
    numbers
        .into_iter()
        .fold(query, |query, number| query.bind(number))
        .bind(id)
        .execute(connection)
        .await?;
    Ok(())
}
