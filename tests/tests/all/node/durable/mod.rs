//! Durable methods, in a game of players who post each other gold.

mod delivery;
mod scripts;
mod simulation;

use std::time::Duration;

use game::entities::SCHEMA;
use game::entities::player::{Base, BaseBehaviour, Player, Property, base};
use game::entities::pouch::{self, Pouch};
use game::post::{Parcel, Refusal, Trick};
use xmldef_rt::RowRef;
use xmldef_rt::entity::{FailedCall, Ref, World};
use xmldef_rt::lua::{LuaLimits, Scripts};
use xmldef_rt::node::{self, Node, NodeBuilder, TestNode};

use super::game::{SECOND, within_deadline};

#[allow(dead_code)]
pub(super) mod game {
    xmldef_macros::include_xmldef!("schemas/courier/manifest.xml");
}

const START_GOLD: u32 = 1000;

struct Rules;

impl BaseBehaviour for Rules {
    fn send(&mut self, this: &mut Base<'_>, send: base::Send) {
        let mut parcel = send.parcel;
        let Some(left) = this.gold.checked_sub(parcel.gold) else { return };
        this.set_gold(left);
        this.edit_sent().push(parcel.serial);
        parcel.from = this.world().row_of(this.to_ref()).unwrap_or_default();
        this.world().base_of_row(send.to).call(base::Pay(parcel));
    }

    fn pay(&mut self, this: &mut Base<'_>, parcel: Parcel) -> Result<(), Refusal> {
        this.set_gold(this.gold + parcel.gold);
        this.edit_received().push(parcel.serial);
        match parcel.trick {
            Trick::Refuse => return Err(Refusal { why: "no thanks".into() }),
            Trick::Panic => panic!("the receiver's rule has a bug"),
            Trick::BreakRule => this.set_gold(u32::MAX),
            Trick::Trip => this.base().call(base::Trip {}),
            Trick::Leave => this.destroy(),
            Trick::Bounce if parcel.serial > 0 => {
                let to = parcel.from;
                let parcel = Parcel { serial: parcel.serial - 1, ..parcel };
                this.base().call(base::Send { to, parcel });
            }
            _ => {}
        }
        Ok(())
    }

    fn trip(&mut self, this: &mut Base<'_>, _: base::Trip) {
        this.world_mut().abort_turn();
    }

    fn call_failed(&mut self, this: &mut Base<'_>, failed: &FailedCall) {
        let why = failed.error::<Refusal>().map(|refusal| refusal.why).unwrap_or_default();
        let row = failed.row::<Player>().unwrap_or_default().number();
        this.set_heard(format!("{} {row} {why}", failed.method()).trim_end().into());
        if let Some(base::Pay(parcel)) = failed.arguments::<Player, base::Pay>() {
            this.set_gold(this.gold + parcel.gold);
            this.edit_refunded().push(parcel.serial);
        }
        if let Some(fill) = failed.arguments::<Pouch, pouch::base::Fill>() {
            this.set_gold(this.gold + fill.coins);
        }
        if this.is_clumsy {
            this.world_mut().abort_turn();
        }
    }
}

pub(super) fn new_world() -> World {
    let mut world = World::new(&SCHEMA);
    world.base_behaviour::<Player>(|| Box::new(Rules));
    world
}

/// Scripts with all the time that a busy machine needs.
pub(super) fn scripts(files: &[(&str, &str)]) -> Scripts {
    let mut limits = LuaLimits::default();
    limits.max_turn_time = 60 * SECOND;
    Scripts::texts(files.iter().copied()).limits(limits)
}

fn builder() -> NodeBuilder {
    Node::builder(new_world(), game::DESCRIPTOR)
}

fn parcel(gold: u32, serial: u32, trick: Trick) -> Parcel {
    Parcel { gold, serial, trick, ..Parcel::default() }
}

async fn add(node: &Node, name: &str) -> RowRef<Player> {
    let mut values = Player::default();
    values.base.name = name.into();
    let row_of = |world: &mut World, player| node::Result::Ok(world.row_of(player).unwrap());
    node.create(values, row_of).await.unwrap()
}

/// A node on which Ann and Bob are live.
async fn start_with(builder: NodeBuilder) -> (TestNode, RowRef<Player>, RowRef<Player>) {
    let node = TestNode::start(builder).await.unwrap();
    let ann = add(&node, "Ann").await;
    let bob = add(&node, "Bob").await;
    (node, ann, bob)
}

fn post(world: &World, from: RowRef<Player>, to: RowRef<Player>, parcel: Parcel) {
    world.base_of(world.live(from).unwrap()).call(base::Send { to, parcel });
}

async fn put_away(node: &mut TestNode, row: RowRef<Player>) {
    node.play(move |world| world.destroy(world.live(row).unwrap())).await;
    node.advance(SECOND).await;
}

/// The player's values, once the calls that wait for it have run.
async fn values(node: &mut TestNode, row: RowRef<Player>) -> Player {
    node.checkout_row(row, |_, _| node::Result::Ok(())).await.unwrap();
    node.play(move |world| world.get(world.live(row).unwrap()).unwrap().clone()).await
}

async fn gold(node: &mut TestNode, row: RowRef<Player>) -> u32 {
    values(node, row).await.base.gold
}

async fn crash_and_restart(node: &mut TestNode, builder: NodeBuilder) {
    node.crash().await;
    node.restart(builder, Duration::ZERO).await.unwrap();
    node.advance(Duration::ZERO).await;
}
