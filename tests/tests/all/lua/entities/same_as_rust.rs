//! One game, with its rules in Rust here and in Lua in `fair/`.

use fair::entities::coin::{self, Coin};
use fair::entities::health::{self, Health};
use fair::entities::player::{self, Player, base, cell};
use fair::world::{Refusal, Stack};
use sqlx::{Connection, Row};
use xmldef_rt::entity::{ClientId, Definition, EntityId, Pose, Replicas, Stats, TriggerId};
use xmldef_rt::store::Store;

use super::{Duration, Scripts, SpaceId, World, patient};
use crate::support::repository;

#[allow(dead_code)]
mod fair {
    xmldef_macros::include_xmldef!("schemas/fair/manifest.xml");
}

const PLAYERS: u64 = 6;
const TICKS: usize = 300;

struct Rules;

impl player::BaseBehaviour for Rules {
    fn buy(&mut self, this: &mut player::Base<'_>, order: base::Buy) -> Result<Stack, Refusal> {
        this.edit_bag().entry(order.item.clone()).or_default().count += 1;
        let price = order.item.len() as u32 * 2;
        this.set_gold(this.gold.checked_sub(price).ok_or(Refusal::TooPoor)?);
        this.edit_receipts().push(price);
        if this.receipts.len() > 3 {
            this.edit_receipts().remove(0);
        }
        Ok(this.bag[&order.item])
    }

    fn pay(&mut self, this: &mut player::Base<'_>, payment: base::Pay) {
        let Some(rest) = this.gold.checked_sub(payment.gold) else {
            return this.world_mut().abort_turn();
        };
        this.set_gold(rest);
        let payee = this.world().find::<Player>(payment.to).unwrap();
        this.world().base_of(payee).call(base::Earn { gold: payment.gold });
    }

    fn earn(&mut self, this: &mut player::Base<'_>, payment: base::Earn) {
        this.set_gold(this.gold + payment.gold);
    }
}

impl player::CellBehaviour for Rules {
    fn walk(&mut self, this: &mut player::Cell<'_>, step: cell::Walk) {
        this.move_to([step.x, 0.0, step.z]);
    }

    fn drop_coin(&mut self, this: &mut player::Cell<'_>, _: cell::DropCoin) {
        let [x, y, z] = this.pose().position;
        let space = this.space().unwrap();
        let coin =
            this.world_mut().create(Coin { pose: Pose::at([x + 8.0, y, z]), ..Coin::default() });
        this.world_mut().enter_space(coin, space);
    }

    fn poison(&mut self, this: &mut player::Cell<'_>, _: cell::Poison) {
        let health = this.world().cell_of(this.to_ref().component(player::slots::HEALTH));
        if health.cancel_timers::<health::cell::Hurt>() == 0 {
            health.call_every(Duration::from_millis(250), health::cell::Hurt { damage: 3 });
        }
    }
}

impl coin::CellBehaviour for Rules {
    fn created(&mut self, this: &mut coin::Cell<'_>) {
        this.add_trigger_for(Player::NAME, 6.0);
        this.set_ticking(true);
        this.cell().call_after(Duration::from_secs(2), coin::cell::Rust::default());
    }

    fn each_tick(&mut self, this: &mut coin::Cell<'_>, _: Duration) {
        this.set_age(this.age + 1);
        this.turn_to([this.age as f32 / 4.0, 0.0, 0.0]);
    }

    fn entered_trigger(&mut self, this: &mut coin::Cell<'_>, _: TriggerId, finder: EntityId) {
        let finder = this.world().find::<Player>(finder).unwrap();
        this.world().base_of(finder).call(base::Earn { gold: 9 });
        this.destroy();
    }

    fn rust(&mut self, this: &mut coin::Cell<'_>, _: coin::cell::Rust) {
        this.destroy();
    }
}

impl health::CellBehaviour for Rules {
    fn hurt(&mut self, this: &mut health::Cell<'_>, blow: health::cell::Hurt) {
        this.set_hp(this.hp - blow.damage);
        this.all_clients().call(health::client::OnHurt { damage: blow.damage });
        if this.hp <= 0 {
            this.set_hp(30);
            let id = this.id();
            this.world_mut().untyped(id).unwrap().teleport(Pose::default());
        }
    }
}

#[derive(Debug, PartialEq)]
struct Outcome {
    packets: Vec<(ClientId, Vec<u8>)>,
    rows: Vec<String>,
    stats: Stats,
}

fn act(replicas: &Replicas, random: &mut fastrand::Rng) {
    let Some(own) = replicas.own::<Player>() else { return };
    match random.u8(..12) {
        0 | 1 => {
            let item = random.choice(["axe", "rope", "lantern"]).unwrap().into();
            own.ask(base::Buy { item }, |_, _| {});
        }
        2 => {
            let others = Vec::from_iter(replicas.all::<Player>().map(|other| other.id()));
            let to = *random.choice(&std::collections::BTreeSet::from_iter(others)).unwrap();
            own.call(base::Pay {
                to: xmldef_rt::EntityRef::from_number(to.0),
                gold: random.u32(..30),
            });
        }
        3..=6 => {
            own.call(cell::Walk { x: random.i8(-20..20).into(), z: random.i8(-20..20).into() });
        }
        7 => _ = own.call(cell::DropCoin::default()),
        8 => _ = own.call(cell::Poison::default()),
        _ => {}
    }
}

async fn play(mut world: World, seed: u64) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let url = format!("sqlite://{}", folder.path().join("fair.sqlite").display());
    let store = Store::open(&url, fair::DESCRIPTOR).await.unwrap();
    let mut clients = Vec::new();
    for client in (1..=PLAYERS).map(ClientId) {
        let player = world.create(Player::default());
        let row = store.create(&Player::default()).await.unwrap();
        world.enter_space(player, SpaceId(1));
        world.connect(client, fair::entities::SCHEMA.client_hash());
        world.give(player, client);
        clients.push((client, Replicas::new(&fair::entities::SCHEMA), player.id(), row));
    }

    let mut random = fastrand::Rng::with_seed(seed);
    let mut packets = Vec::new();
    for tick in 1..=TICKS {
        for (client, replicas, ..) in &mut clients {
            act(replicas, &mut random);
            replicas.take_output(|call| _ = world.receive(*client, call));
        }
        world.tick();
        world.take_output(|client, bytes| {
            clients[client.0 as usize - 1].1.receive(bytes).unwrap();
            packets.push((client, bytes.to_vec()));
        });
        if tick % 50 == 0 {
            world.take_changes(|changes| {
                if let Some((.., row)) = clients.iter().find(|(_, _, id, _)| *id == changes.id()) {
                    drop(row.save_changes(&changes));
                }
            });
            store.flush().await.unwrap();
        }
    }
    Outcome { packets, rows: rows_in(&url).await, stats: world.stats() }
}

/// Each column of each row of the players' table, as SQL would write it. Each store signs its writes
/// with a random number, which is left out.
async fn rows_in(url: &str) -> Vec<String> {
    let mut database = sqlx::SqliteConnection::connect(url).await.unwrap();
    let listing = "SELECT group_concat('quote(\"' || name || '\")', ' || '' '' || ') FROM pragma_table_info('Player') WHERE name != '_written_by'";
    let columns: String = sqlx::query(listing).fetch_one(&mut database).await.unwrap().get(0);
    let select = sqlx::AssertSqlSafe(format!("SELECT {columns} FROM Player ORDER BY 1"));
    let rows = sqlx::query(select).fetch_all(&mut database).await.unwrap();
    rows.iter().map(|row| row.get(0)).collect()
}

#[tokio::test]
async fn clients_get_the_same_bytes_and_the_database_the_same_rows() {
    for seed in [1, 2] {
        let mut in_rust = World::new(&fair::entities::SCHEMA);
        in_rust.base_behaviour::<Player>(|| Box::new(Rules));
        in_rust.cell_behaviour::<Player>(|| Box::new(Rules));
        in_rust.cell_behaviour::<Coin>(|| Box::new(Rules));
        in_rust.cell_behaviour::<Health>(|| Box::new(Rules));
        let expected = play(in_rust, seed).await;
        assert!(
            expected.packets.len() > TICKS && expected.stats.undone_turns > 20,
            "{:?}",
            expected.stats
        );
        assert!(expected.rows.iter().all(|row| row.contains("count")), "{:?}", expected.rows);
        assert_eq!(expected.rows.len() as u64, PLAYERS);

        let mut in_lua = World::new(&fair::entities::SCHEMA);
        let scripts = Scripts::folder(repository().join("tests/tests/all/lua/entities/fair"));
        patient(scripts).install(&mut in_lua, fair::DESCRIPTOR).unwrap();
        let found = play(in_lua, seed).await;
        assert_eq!(found.rows, expected.rows);
        assert_eq!(found.stats, expected.stats);
        let first_difference =
            found.packets.iter().zip(&expected.packets).find(|(found, expected)| found != expected);
        assert_eq!(first_difference, None);
        assert_eq!(found.packets.len(), expected.packets.len());
    }
}
