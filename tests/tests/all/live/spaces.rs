//! Named spaces, instances and their data.

use std::time::Duration;

use xmldef_rt::entity::{ClientId, EntityError, Replicas, SpaceError, SpaceEvent, SpaceId};
use xmldef_rt::entity::{Undone, World};
use xmldef_tests::realm::entities::SCHEMA;
use xmldef_tests::realm::entities::avatar::{self, Avatar};
use xmldef_tests::realm::entities::monster::{self, Monster};

use super::{Log, SPACE, Stage};

/// Has `log` record what becomes of the client's space.
pub fn listen(log: &Log, replicas: &mut Replicas) {
    let log = log.clone();
    replicas.on_space(move |replicas, event| {
        log.push(match (event, replicas.space()) {
            (SpaceEvent::Entered, Some(space)) => {
                let data = Vec::from_iter(space.data().map(|(key, text)| format!("{key}={text}")));
                format!("in {} [{}]", space.name(), data.join(","))
            }
            (SpaceEvent::Changed(key), Some(space)) => {
                format!("{key}={}", space.get(key).unwrap_or("?"))
            }
            (SpaceEvent::Left, None) => "in no space".into(),
            other => format!("unexpected {other:?}"),
        });
    });
}

/// Runs a closure in `say`.
struct Say<F>(F);

impl<F: FnMut(&mut avatar::Cell<'_>) + Send + 'static> avatar::CellBehaviour for Say<F> {
    fn say(&mut self, this: &mut avatar::Cell<'_>, _: avatar::cell::Say) {
        (self.0)(this);
    }

    fn die(&mut self, _: &mut avatar::Cell<'_>, _: avatar::cell::Die) {}
}

#[test]
fn a_name_is_taken_once_and_an_id_is_never_used_again() {
    let mut world = World::new(&SCHEMA);
    let town = world.create_space("town").unwrap();
    assert_eq!(world.create_space("town"), Err(SpaceError::NameTaken("town".into())));
    assert_eq!(world.create_space(""), Err(SpaceError::NameLength(0)));
    assert_eq!(world.create_instance(&"x".repeat(256)), Err(SpaceError::NameLength(256)));
    let caves = [(); 2].map(|()| world.create_instance("cave").unwrap());
    assert_eq!(world.spaces(), [town, caves[0], caves[1]]);
    assert_eq!([world.find_space("town"), world.find_space("cave")], [Some(town), None]);
    assert_eq!(world.space_name(caves[1]), Some("cave"));
    assert!(world.is_instance(caves[0]) && !world.is_instance(town));

    world.destroy_space(town);
    assert_eq!(world.space_name(town), None);
    let new_town = world.create_space("town").unwrap();
    assert_eq!(world.spaces(), [caves[0], caves[1], new_town]);
    assert_eq!(world.set_space_data(town, "map", "a"), Err(SpaceError::Ended(town)));
}

#[test]
fn a_number_that_the_game_uses_is_not_handed_out_and_never_ends() {
    let mut stage = Stage::new();
    let wolf = stage.monster(0.0);
    let world = &mut stage.world;
    world.enter_space(wolf, SpaceId::FIRST_CREATED);
    let town = world.create_space("town").unwrap();
    assert_eq!(world.spaces(), [SpaceId::FIRST_CREATED, town]);
    for space in [SpaceId(u32::MAX), SpaceId::FIRST_CREATED, SPACE] {
        assert_eq!(world.try_enter_space(wolf, space), Ok(()));
        assert_eq!(world.members(space), [wolf.id()]);
        assert_eq!(world.space_name(space), None);
    }
    world.destroy_space(SPACE);
    assert!(world.get(wolf).is_none());
    let another = stage.monster(0.0);
    assert_eq!(stage.world.members(SPACE), [another.id()]);
}

#[test]
fn an_instance_ends_with_its_monsters_once_its_last_player_is_gone() {
    let mut stage = Stage::new();
    let ann = stage.join(1, 0.0);
    let bob = stage.join(2, 0.0);
    let wolf = stage.monster(0.0);
    let cave = stage.world.create_instance("cave").unwrap();
    stage.world.enter_space(wolf, cave);
    stage.tick();
    stage.world.enter_space(ann, cave);
    stage.world.enter_space(bob, cave);
    stage.tick();
    assert_eq!(stage.world.members(cave), [ann.id(), bob.id(), wolf.id()]);

    stage.world.enter_space(ann, SPACE);
    stage.world.disconnect(ClientId(2));
    stage.world.advance(Duration::from_secs(1000));
    stage.tick();
    assert!(stage.world.is_instance(cave), "a lingering player holds it");

    stage.world.destroy(bob);
    stage.tick();
    assert_eq!(stage.world.spaces(), [SPACE]);
    assert!(stage.world.get(wolf).is_none());
}

#[test]
fn an_instance_waits_a_minute_for_its_first_player_and_notes_the_shortest_visit() {
    let mut stage = Stage::new();
    let [unvisited, passed, given] = [(); 3].map(|()| stage.world.create_instance("a").unwrap());
    let ann = stage.join(1, 0.0);
    stage.world.enter_space(ann, passed);
    stage.world.leave_space(ann);
    let bob = stage.world.create(Avatar::default());
    stage.world.enter_space(bob, given);
    stage.world.give(bob, ClientId(1));

    stage.world.advance(Duration::from_secs(59));
    stage.tick();
    assert_eq!(stage.world.spaces(), [unvisited, given]);
    stage.world.advance(Duration::from_secs(1));
    stage.tick();
    assert_eq!(stage.world.spaces(), [given]);
}

#[test]
fn players_outlive_their_space_and_entering_it_then_fails() {
    let mut stage = Stage::new();
    let cave = stage.world.create_space("cave").unwrap();
    let ann = stage.join(1, 0.0);
    let wolf = stage.monster(0.0);
    let world = &mut stage.world;
    world.enter_space(ann, cave);
    world.enter_space(wolf, cave);
    world.destroy_space(cave);
    assert!(world.get(ann).is_some() && world.get(wolf).is_none());

    assert_eq!(world.try_enter_space(ann, cave), Err(SpaceError::Ended(cave)));
    assert_eq!(world.try_enter_space(wolf, SPACE), Err(SpaceError::NoEntity(wolf.id())));
    let untyped = world.untyped(ann).unwrap().enter_space(cave);
    assert!(matches!(untyped, Err(EntityError::Unknown(_))));
    let paid_entry = world.turn(|world| {
        world.base(ann).unwrap().set_gold(1);
        world.enter_space(ann, cave);
    });
    assert_eq!(paid_entry, Err(Undone::EndedSpace(cave)));
    assert_eq!(world.get(ann).unwrap().base.gold, 0);
    assert_eq!(world.space_of(ann), None);
    assert_eq!(world.spaces(), []);
}

#[test]
fn a_method_that_ends_a_space_leaves_its_entity_where_it_was_bound() {
    for (is_bound_for_cave, expected) in [(false, Some(SPACE)), (true, None)] {
        let mut stage = Stage::new();
        let cave = stage.world.create_space("cave").unwrap();
        let [from, to] = if is_bound_for_cave { [SPACE, cave] } else { [cave, SPACE] };
        stage.world.cell_behaviour::<Avatar>(move || {
            Box::new(Say(move |this: &mut avatar::Cell<'_>| {
                let own = this.to_ref();
                this.world_mut().enter_space(own, to);
                this.world_mut().destroy_space(cave);
            }))
        });
        let ann = stage.join(1, 0.0);
        stage.world.enter_space(ann, from);
        stage.world.cell_of(ann).call(avatar::cell::Say::default());
        stage.tick();
        assert_eq!(stage.world.space_of(ann), expected);
        assert_eq!(stage.world.members(cave), []);
    }
}

#[test]
fn a_monster_that_respawns_does_not_outlive_its_space() {
    struct Respawner;
    impl monster::CellBehaviour for Respawner {
        fn destroying(&mut self, this: &mut monster::Cell<'_>) {
            let space = this.space().unwrap();
            let heir = this.world_mut().create(Monster::default());
            this.world_mut().enter_space(heir, space);
        }
    }
    let mut stage = Stage::new();
    stage.world.cell_behaviour::<Monster>(|| Box::new(Respawner));
    let cave = stage.world.create_space("cave").unwrap();
    let wolf = stage.monster(0.0);
    stage.world.enter_space(wolf, cave);
    stage.world.destroy_space(cave);
    assert_eq!(stage.world.all::<Monster>().count(), 0);
}

#[test]
fn all_that_a_turn_does_to_spaces_is_undone_with_it() {
    let mut stage = Stage::new();
    let town = stage.world.create_space("town").unwrap();
    let cave = stage.world.create_instance("cave").unwrap();
    let ann = stage.join(1, 0.0);
    let wolf = stage.monster(0.0);
    stage.world.enter_space(ann, town);
    stage.world.enter_space(wolf, town);
    stage.world.set_space_data(town, "map", "a").unwrap();
    stage.tick();

    let mut new_town = None;
    let outcome = stage.world.turn(|world| {
        world.set_space_data(town, "map", "b").unwrap();
        world.destroy_space(town);
        new_town = world.create_space("town").ok();
        world.enter_space(ann, cave);
        world.abort_turn();
    });
    assert_eq!(outcome, Err(Undone::Aborted));
    stage.tick();
    assert_eq!(stage.bytes_to(1), 0);
    let world = &mut stage.world;
    assert_eq!(world.spaces(), [town, cave]);
    assert_eq!(world.find_space("town"), Some(town));
    assert_eq!(world.members(town), [ann.id(), wolf.id()]);
    assert_eq!(world.space_data(town, "map"), Some("a"));
    let new_town = new_town.unwrap();
    assert_eq!(world.try_enter_space(ann, new_town), Err(SpaceError::Ended(new_town)));
}

#[test]
fn a_client_has_its_space_s_data_before_the_entities_there_and_then_each_change() {
    let mut stage = Stage::new();
    let log = Log::default();
    let town = stage.world.create_space("town").unwrap();
    stage.world.set_space_data(town, "map", "城").unwrap();
    stage.world.set_space_data(town, "sky", "blue").unwrap();
    let ann = stage.join(1, 0.0);
    log.listen(stage.clients.get_mut(&1).unwrap());
    listen(&log, stage.clients.get_mut(&1).unwrap());
    stage.join(2, 0.0);
    stage.world.enter_space(ann, town);
    stage.tick();
    assert_eq!(log.take(), ["in town [map=城,sky=blue]", "1 entered"]);
    assert_eq!(stage.clients[&1].space().unwrap().id(), town);
    assert_eq!(stage.clients[&2].space(), None);

    stage.world.set_space_data(town, "map", "城").unwrap();
    stage.world.set_space_data(town, "rain", "").unwrap();
    stage.world.remove_space_data(town, "sky");
    stage.tick();
    assert_eq!(log.take(), ["sky=?", "rain="]);
    assert_eq!(stage.bytes_to(2), 0);

    stage.world.set_space_data(SPACE, "map", "field").unwrap();
    stage.world.enter_space(ann, SPACE);
    stage.tick();
    assert_eq!(log.take()[0], "in  [map=field]");
    assert_eq!(stage.clients[&2].space().unwrap().get("map"), Some("field"));

    stage.world.take_back(ann);
    stage.world.give(ann, ClientId(1));
    stage.tick();
    assert_eq!(log.take()[..4], ["2 left", "1 left", "in no space", "in  [map=field]"]);
    stage.world.destroy_space(SPACE);
    stage.tick();
    assert_eq!(log.take(), ["in no space", "2 left"]);
}

#[test]
fn data_beyond_the_limits_is_refused_and_changes_nothing() {
    let mut world = World::new(&SCHEMA);
    let too_much = Err(SpaceError::TooMuchData(SPACE));
    assert_eq!(world.set_space_data(SPACE, "k", &"x".repeat(1 << 20)), too_much);
    assert_eq!(world.spaces(), []);
    for key in 0..1024 {
        world.set_space_data(SPACE, &key.to_string(), "x").unwrap();
    }
    assert_eq!(world.set_space_data(SPACE, "more", "x"), too_much);
    assert_eq!(world.set_space_data(SPACE, "7", "y"), Ok(()));
    assert_eq!(world.set_space_data(SPACE, "", "y"), Err(SpaceError::NameLength(0)));
}

#[test]
fn a_frozen_entity_finds_its_space_by_name() {
    let mut here = World::new(&SCHEMA);
    let town = here.create_space("town").unwrap();
    let ann = here.create(Avatar::default());
    here.enter_space(ann, town);
    let frozen = here.freeze(ann).unwrap();

    let mut there = World::new(&SCHEMA);
    there.create_space("cave").unwrap();
    assert_eq!(there.thaw(&frozen).unwrap_err().to_string(), "there is no space named \"town\"");
    let town = there.create_space("town").unwrap();
    let id = there.thaw(&frozen).unwrap();
    assert_eq!(there.members(town), [id]);
}
