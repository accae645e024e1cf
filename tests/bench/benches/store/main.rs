//! Saves a second on SQLite, beside writing whole rows one at a time, and then queries.
//!
//! The files are in the folder that `XMLDEF_BENCH_FOLDER` names, or else in cargo's target folder.
//! The queries run on the empty database that `XMLDEF_BENCH_DATABASE` names, or else on SQLite.

mod ladder;
#[allow(missing_docs)]
mod schema {
    xmldef_macros::include_xmldef!("schema/world/entities.xml", serde);
}

use std::error::Error;
use std::time::Instant;

use cpu_time::ProcessTime;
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
    let parent = std::env::var("XMLDEF_BENCH_FOLDER").unwrap_or(env!("CARGO_TARGET_TMPDIR").into());
    let folder = tempfile::tempdir_in(parent)?;
    let path = |name| folder.path().join(name).display().to_string();
    compare_saves(&path("ours.db"), &path("theirs.db")).await?;
    ladder::run(&std::env::var("XMLDEF_BENCH_DATABASE").unwrap_or(path("ladder.db"))).await
}

async fn compare_saves(our_path: &str, their_path: &str) -> Outcome {
    let mut players = populate(our_path).await?;
    populate(their_path).await?;
    // As durable as the store's own connection.
    let options = SqliteConnectOptions::new()
        .filename(their_path)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full);
    let mut plain = SqliteConnection::connect_with(&options).await?;

    let mut rng = fastrand::Rng::with_seed(7);
    let mut ours = Times::default();
    let mut theirs = Times::default();
    for _ in 0..ROUNDS {
        for (_, player) in &mut players {
            play(&mut player.base, &mut rng);
        }
        let start = Start::now();
        for saving in Vec::from_iter(players.iter().map(|(row, player)| row.save(player))) {
            saving.await?;
        }
        ours.add_since(start);

        let start = Start::now();
        for (row, player) in &players {
            write_whole(&mut plain, row.id().0, &player.base).await?;
        }
        theirs.add_since(start);
    }
    let our_rate = PLAYERS as f64 / median(ours.wall);
    let their_rate = PLAYERS as f64 / median(theirs.wall);
    let our_micros = median(ours.cpu) * 1e6 / PLAYERS as f64;
    let their_micros = median(theirs.cpu) * 1e6 / PLAYERS as f64;
    println!(
        "| Saves a second | Whole rows | Ratio | CPU time of a save | Of a whole row | Ratio |"
    );
    println!("|--:|--:|--:|--:|--:|--:|");
    println!(
        "| {our_rate:.0} | {their_rate:.0} | {:.1}× | {our_micros:.1} µs | {their_micros:.1} µs | {:.1}× |",
        our_rate / their_rate,
        their_micros / our_micros
    );
    Ok(())
}

/// The seconds that each round took. CPU time is that of all threads, the kernel's work included.
#[derive(Default)]
struct Times {
    wall: Vec<f64>,
    cpu: Vec<f64>,
}

struct Start {
    wall: Instant,
    cpu: ProcessTime,
}

impl Start {
    fn now() -> Self {
        Self { wall: Instant::now(), cpu: ProcessTime::now() }
    }
}

impl Times {
    fn add_since(&mut self, start: Start) {
        self.wall.push(start.wall.elapsed().as_secs_f64());
        self.cpu.push(start.cpu.elapsed().as_secs_f64());
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

async fn populate(path: &str) -> Outcome<Vec<(Row<Player>, Player)>> {
    let store = Store::open(path, schema::DESCRIPTOR).await?;
    let mut transaction = store.transaction();
    let mut players = Vec::new();
    for number in 0..PLAYERS {
        let bag = (0..30).map(|kind| Item { kind: 1000 + kind, count: 1 }).collect();
        let player = Player {
            base: BaseProperties { name: format!("player {number}"), bag, ..Default::default() },
        };
        players.push((transaction.create(&player)?, player));
    }
    transaction.commit().await?;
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

async fn write_whole(
    connection: &mut SqliteConnection,
    id: i64,
    player: &BaseProperties,
) -> Outcome {
    let numbers = [
        player.level,
        player.experience,
        player.gold,
        player.hp,
        player.mp,
        player.strength,
        player.agility,
        player.wisdom,
        player.kills,
        player.deaths,
        player.quest,
        player.zone,
    ];
    let bag = serde_json::to_string(&player.bag)?;
    let mut query = sqlx::query(WHOLE_ROW).bind(&player.name).bind(bag);
    for number in numbers {
        query = query.bind(number);
    }
    query.bind(id).execute(connection).await?;
    Ok(())
}
