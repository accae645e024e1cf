//! Players post gold at random, while the node crashes, loses its database and puts them away.

use std::collections::HashMap;

use xmldef_rt::node::NodeSettings;

use super::*;

const PLAYERS: usize = 5;

const TRICKS: [Trick; 7] = [
    Trick::None,
    Trick::None,
    Trick::None,
    Trick::Refuse,
    Trick::BreakRule,
    Trick::Trip,
    Trick::Leave,
];

/// Who sent each serial number to whom.
type Routes = HashMap<u32, (usize, usize)>;

async fn add_players(node: &Node) -> Vec<RowRef<Player>> {
    let mut rows = Vec::new();
    for number in 0..PLAYERS {
        rows.push(add(node, &format!("player {number}")).await);
    }
    rows
}

/// A turn that posts a parcel or puts a player away.
fn random_turn(
    random: &mut fastrand::Rng,
    rows: &[RowRef<Player>],
    routes: &mut Routes,
) -> impl FnOnce(&mut World) + Send + use<> {
    let serial = routes.len() as u32;
    let sender = random.usize(..PLAYERS);
    let receiver = random.usize(..=PLAYERS);
    routes.insert(serial, (sender, receiver));
    let from = rows[sender];
    let to = rows.get(receiver).copied().unwrap_or(RowRef::from_number(999));
    let parcel = parcel(random.u32(1..50), serial, TRICKS[random.usize(..TRICKS.len())]);
    let puts_away = random.u8(..4) == 0;
    move |world| {
        if !puts_away {
            world.base_of_row(from).call(base::Send { to, parcel });
        } else if let Some(player) = world.live(from) {
            world.destroy(player);
        }
    }
}

/// Whether each parcel that was sent has arrived or come back.
fn is_settled(players: &[Player]) -> bool {
    let count = |list: fn(&Player) -> usize| players.iter().map(list).sum::<usize>();
    count(|player| player.base.received.len() + player.base.refunded.len())
        >= count(|player| player.base.sent.len())
}

fn check(players: &[Player], routes: &Routes, seed: u64) {
    let total: u32 = players.iter().map(|player| player.base.gold).sum();
    assert_eq!(total, START_GOLD * PLAYERS as u32, "seed {seed}");
    let mut sent: Vec<u32> = Vec::new();
    let mut ended: Vec<u32> = Vec::new();
    for (receiver, player) in players.iter().enumerate() {
        sent.extend(&player.base.sent);
        ended.extend(&player.base.received);
        ended.extend(&player.base.refunded);
        for (sender, other) in players.iter().enumerate() {
            let mut expected = other.base.sent.clone();
            expected.retain(|serial| player.base.received.contains(serial));
            let mut arrived = player.base.received.clone();
            arrived.retain(|serial| routes[serial] == (sender, receiver));
            assert_eq!(arrived, expected, "seed {seed}");
        }
    }
    sent.sort_unstable();
    ended.sort_unstable();
    assert!(sent.len() > 20, "seed {seed}");
    assert_eq!(ended, sent, "seed {seed}");
}

#[tokio::test]
async fn gold_is_conserved_through_crashes_and_outages() {
    let seeds = std::env::var("XMLDEF_NODE_SEEDS").map_or(4, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut node = TestNode::start(builder()).await.unwrap();
        let rows = add_players(&node).await;
        let mut routes = Routes::new();
        for _ in 0..300 {
            match random.u8(..20) {
                0 => crash_and_restart(&mut node, builder()).await,
                1 => node.set_database_away(true),
                2 | 3 => node.set_database_away(false),
                4..=6 => node.advance(Duration::from_millis(random.u64(..1200))).await,
                // A paused game would take no turn.
                _ if node.health() == node::Health::Paused => node.set_database_away(false),
                _ => node.play(random_turn(&mut random, &rows, &mut routes)).await,
            }
        }
        node.set_database_away(false);
        node.advance(12 * SECOND).await;
        crash_and_restart(&mut node, builder()).await;
        let mut players = Vec::new();
        for row in &rows {
            players.push(values(&mut node, *row).await);
        }
        check(&players, &routes, seed);
    }
}

/// With a real clock, turns and checkpoints fall between a read's start and its answer.
#[tokio::test]
async fn no_call_runs_twice_while_reads_and_checkpoints_overlap() {
    let mut settings = NodeSettings::default();
    settings.tick = Duration::from_millis(1);
    settings.checkpoint = Duration::from_millis(5);
    let node = builder().settings(settings).start("sqlite::memory:").await.unwrap();
    let rows = add_players(&node).await;
    let mut random = fastrand::Rng::with_seed(1);
    let mut routes = Routes::new();
    for _ in 0..300 {
        for _ in 0..random.usize(1..6) {
            let turn = random_turn(&mut random, &rows, &mut routes);
            let node = node.clone();
            tokio::spawn(async move {
                let work = |world: &mut World| {
                    turn(world);
                    node::Result::Ok(())
                };
                node.turn(work).await.unwrap();
            });
        }
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    let settled = async {
        loop {
            for row in &rows {
                node.checkout_row(*row, |_, _| node::Result::Ok(())).await.unwrap();
            }
            let rows = rows.clone();
            let snapshot = node.read(move |world| {
                let values = |row: &RowRef<Player>| world.get(world.live(*row)?).cloned();
                rows.iter().map(values).collect::<Option<Vec<Player>>>()
            });
            if let Some(players) = snapshot.await.unwrap().filter(|players| is_settled(players)) {
                return players;
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    let players = tokio::time::timeout(120 * SECOND, settled).await.unwrap();
    check(&players, &routes, 1);
    node.stop().await.unwrap();
}
