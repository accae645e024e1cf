//! `realm_next` adds an entity type, a property, a dict's key and methods, which shifts every number.

use xmldef_rt::entity::Settings;
use xmldef_tests::realm::entities::{self as old, avatar};
use xmldef_tests::realm_next::entities as next;

use super::{Log, Stage};

struct Herald;

impl next::avatar::CellBehaviour for Herald {
    fn say(&mut self, this: &mut next::avatar::Cell<'_>, say: next::avatar::cell::Say) {
        this.set_aura("a glow that is long enough to be patched later".into());
        this.edit_bag()[20].count += 1;
        this.all_clients().call(next::avatar::client::Announce { arg0: "new".into() });
        this.all_clients().call(next::avatar::client::OnSaid { arg0: say.arg0 });
    }

    fn die(&mut self, _: &mut next::avatar::Cell<'_>, _: next::avatar::cell::Die) {}
}

/// A newer world in which client 1, which is older, has made one call.
pub fn older_client(log: &Log) -> (Stage, Vec<u8>) {
    let mut stage = Stage::of(&next::SCHEMA, Settings::default());
    stage.world.cell_behaviour::<next::avatar::Avatar>(|| Box::new(Herald));
    log.listen(stage.connect(1, &old::SCHEMA));
    let mut values = next::avatar::Avatar::default();
    values.cell.bag = vec![next::types::Item { rarity: 3, ..Default::default() }; 30];
    stage.play(1, values);
    let abbey = stage.spawn(next::abbey::Abbey::default());
    stage.tick();
    let first = stage.sent[&1].clone();
    stage.clients[&1]
        .own::<avatar::Avatar>()
        .unwrap()
        .call(avatar::cell::Say { arg0: "hi".into() });
    stage.world.cell(abbey).unwrap().set_p256(1);
    stage.world.cell(abbey).unwrap().move_to([1.0; 3]);
    stage.tick();
    let all = [&*first, &stage.sent[&1]].concat();
    (stage, all)
}

#[test]
fn an_older_client_plays_on_a_newer_server() {
    let log = Log::default();
    let (stage, _) = older_client(&log);
    assert_eq!(log.take(), ["1 entered", "1 Bag", "1 said hi"]);
    assert_eq!(stage.clients[&1].own::<avatar::Avatar>().unwrap().bag[20].count, 2);
    assert_eq!(stage.clients[&1].ids().count(), 1);
}

#[test]
fn a_newer_client_plays_on_an_older_server() {
    let mut stage = Stage::new();
    super::behaviour::install(&mut stage.world);
    stage.connect(1, &next::SCHEMA);
    stage.play(1, avatar::Avatar::default());
    stage.tick();
    let own = stage.clients[&1].own::<next::avatar::Avatar>().unwrap();
    assert!(!own.call(next::avatar::base::Abdicate {}));
    assert!(own.call(next::avatar::cell::Say { arg0: "hi".into() }));
    stage.tick();
    let own = stage.clients[&1].own::<next::avatar::Avatar>().unwrap();
    assert_eq!((own.gold, own.hp, &*own.aura), (1, 100, ""));
}
