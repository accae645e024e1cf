//! Worlds that run from a descriptor alone, by position and bytes.

use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::entity::{
    Audience, DeclaredError, EntityError, EntityId, Hook, UntypedBehaviour, UntypedEntity,
};
use xmldef_rt::{Member, Message};
use xmldef_tests::realm::entities::avatar::{self, Property};
use xmldef_tests::{keep, realm, realm_next};

use super::*;

pub fn schema_of(descriptor: &[u8], generated: &Schema) -> Schema {
    let registry = DescriptorRegistry::from_bytes(descriptor).unwrap();
    Schema::from_descriptor(&registry, generated.client_hash()).unwrap()
}

/// `say` is echoed and earns 1, and `earn` replaces the gold.
struct Script(Log);

impl UntypedBehaviour for Script {
    fn call(
        &mut self,
        this: &mut UntypedEntity<'_>,
        method: usize,
        arguments: &[u8],
    ) -> Result<Vec<u8>, DeclaredError> {
        let position = |name| this.entity_type().method(name).unwrap();
        if method == position("cell.say") {
            this.call_clients(position("client.onSaid"), Audience::All, arguments).unwrap();
            this.call(position("base.earn"), &[8, 1]).unwrap();
        } else if method == position("base.earn") {
            this.set(this.entity_type().property("gold").unwrap(), arguments).unwrap();
        }
        Ok(Vec::new())
    }

    fn hook(&mut self, _: &mut UntypedEntity<'_>, hook: Hook) {
        self.0.push(format!("{hook:?}"));
    }
}

fn scripted_world(schema: &Schema, log: &Log) -> World {
    let mut world = World::new(schema);
    for part in ["Avatar.base", "Avatar.cell"] {
        let log = log.clone();
        world.untyped_behaviour(part, move || Box::new(Script(log.clone()))).unwrap();
    }
    world
}

fn spawn_avatar(world: &mut World, schema: &Schema) -> EntityId {
    let mut values = schema.new_values("Avatar").unwrap();
    let power = values.entity_type().property("combat.power").unwrap();
    values.set(power, &[8, 9]).unwrap();
    *values.pose_mut().unwrap() = at(3.0);
    let id = world.spawn(values).unwrap();
    world.untyped(id).unwrap().enter_space(SPACE).unwrap();
    id
}

#[test]
fn a_descriptor_gives_the_types_and_defaults_that_generated_code_does() {
    let schemas = [
        (realm::DESCRIPTOR, &SCHEMA),
        (keep::DESCRIPTOR, &keep::entities::SCHEMA),
        (xmldef_tests::doors::DESCRIPTOR, &xmldef_tests::doors::entities::SCHEMA),
    ];
    for (descriptor, generated) in schemas {
        let dynamic = schema_of(descriptor, generated);
        let registry = DescriptorRegistry::from_bytes(descriptor).unwrap();
        for entity in &registry.descriptor().entities.as_ref().unwrap().definitions {
            let [ours, theirs] = [&dynamic, generated].map(|schema| {
                let values = schema.new_values(&entity.name);
                let defaults =
                    values.map(|values| Vec::from_iter((0..).map_while(|at| values.get(at).ok())));
                (format!("{:#?}", schema.entity_type(&entity.name).unwrap()), defaults)
            });
            assert_eq!(ours, theirs);
        }
    }
}

#[test]
fn a_typed_client_plays_in_a_world_that_has_only_a_descriptor() {
    let schema = schema_of(realm::DESCRIPTOR, &SCHEMA);
    let hooks = Log::default();
    let mut stage = Stage::new();
    stage.world = scripted_world(&schema, &hooks);
    let heard = Log::default();
    heard.listen(stage.connect(1, &SCHEMA));
    let id = spawn_avatar(&mut stage.world, &schema);
    assert!(stage.world.untyped(id).unwrap().give(ClientId(1)));
    stage.tick();
    let own = stage.clients[&1].own::<Avatar>().unwrap();
    assert_eq!((own.hp, own.combat.power, own.pose()), (100, 9, at(3.0)));

    own.call(avatar::cell::Say { arg0: "hi".into() });
    stage.tick();
    assert_eq!(heard.take(), ["1 entered", "1 Gold", "1 said hi"]);
    assert_eq!(stage.world.receive(ClientId(1), b"\x01\x01\x0a\x01\xff"), Err(Refusal::Malformed));
    stage.world.destroy(id);
    assert_eq!(hooks.take(), ["Created", "Created", "Destroying", "Destroying"]);
}

#[test]
fn bytes_that_do_not_fit_change_nothing_and_name_their_place() {
    for schema in [&schema_of(realm::DESCRIPTOR, &SCHEMA), &SCHEMA] {
        let mut world = World::new(schema);
        let id = spawn_avatar(&mut world, schema);
        let mut avatar = world.untyped(id).unwrap();
        let power = avatar.entity_type().property("combat.power").unwrap();
        let error = avatar.set(power, b"\x08\xff\xff\x7f").unwrap_err();
        assert!(error.to_string().contains("power"), "{error}");
        assert_eq!(avatar.get(power).unwrap(), [8, 9]);
        assert_eq!(avatar.get(99).unwrap_err().to_string(), "there is no property 99 in Avatar");
        let said = avatar.entity_type().method("client.onSaid").unwrap();
        assert!(matches!(avatar.call(said, b""), Err(EntityError::Unknown(_))));
        assert!(world.untyped_behaviour("Monster.base", || unreachable!()).is_err());
        assert!(world.spawn(keep::entities::SCHEMA.new_values("Vault").unwrap()).is_err());
    }
}

#[test]
fn an_entity_is_frozen_with_its_calls_and_thawed_in_another_world() {
    let schema = schema_of(realm::DESCRIPTOR, &SCHEMA);
    let hooks = Log::default();
    let mut here = scripted_world(&schema, &hooks);
    let id = spawn_avatar(&mut here, &schema);
    let avatar = here.untyped(id).unwrap();
    let earn = avatar.entity_type().method("base.earn").unwrap();
    for gold in [5, 6] {
        avatar.call(earn, &avatar::base::Earn { arg0: gold }.encode_to_vec()).unwrap();
    }
    hooks.take();
    let frozen = here.freeze(id).unwrap();
    here.tick();
    assert!(here.untyped(id).is_none() && here.stats().undelivered_calls == 0);

    // Typed behaviours take over, and add where the script would have replaced.
    let mut typed = World::new(&SCHEMA);
    let typed_hooks = behaviour::install(&mut typed);
    let id = typed.thaw(&frozen).unwrap();
    let thawed = typed.find::<Avatar>(id).unwrap();
    typed.tick();
    let values = typed.get(thawed).unwrap();
    assert_eq!((values.base.gold, values.combat.cell.power, values.pose), (11, 9, at(3.0)));
    assert_eq!(typed.space_of(id), Some(SPACE));

    // And back, with a typed call, into a later release.
    typed.base_of(thawed).call(avatar::base::Earn { arg0: 7 });
    let frozen = typed.freeze(id).unwrap();
    let mut later = scripted_world(&realm_next::entities::SCHEMA, &hooks);
    let id = later.thaw(&frozen).unwrap();
    later.tick();
    let avatar = later.untyped(id).unwrap();
    let gold = avatar.get(avatar.entity_type().property("gold").unwrap()).unwrap();
    assert_eq!(gold, Property::Gold(7).encode_to_vec());
    assert!(hooks.take().is_empty() && typed_hooks.take().is_empty());

    let error = typed.thaw(&later.freeze(id).unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "there is no `Avatar.aura`");
    for len in 0..frozen.len() {
        assert!(typed.thaw(&frozen[..len]).is_err());
    }
    assert_eq!(typed.all::<Avatar>().count(), 0);
}

#[test]
fn an_entity_that_owes_an_answer_is_not_frozen() {
    use keep::entities::vault;
    struct Teller;
    impl UntypedBehaviour for Teller {
        fn call(
            &mut self,
            this: &mut UntypedEntity<'_>,
            _: usize,
            _: &[u8],
        ) -> Result<Vec<u8>, DeclaredError> {
            let id = this.id();
            assert_eq!(this.world_mut().freeze(id), Err(EntityError::Busy));
            Ok(vault::base::returns::Deposit { balance: 4 }.encode_to_vec())
        }
    }
    let mut world = World::new(&keep::entities::SCHEMA);
    world.untyped_behaviour("Vault.base", || Box::new(Teller)).unwrap();
    let vault = world.create(vault::Vault::default());
    let log = Log::default();
    let answers = log.clone();
    world.base_of(vault).ask(vault::base::Deposit { amount: 1 }, move |_, answer| {
        answers.push(format!("{answer:?}"))
    });
    assert_eq!(world.freeze(vault), Err(EntityError::Busy));
    world.tick();
    assert_eq!(log.take(), ["Ok(Deposit { balance: 4 })"]);
    assert!(world.freeze(vault).is_ok());
}

#[test]
fn one_write_is_replicated_at_once_and_shown_to_the_saver_when_it_asks() {
    let mut stage = Stage::new();
    let avatar = stage.join(1, 0.0);
    stage.monster(1.0);
    stage.world.take_changes(|_| ());
    for hp in [1, 2] {
        stage.world.cell(avatar).unwrap().set_hp(hp);
        stage.tick();
        assert_eq!(stage.clients[&1].own::<Avatar>().unwrap().hp, hp);
    }
    stage.world.cell(avatar).unwrap().set_notes("hidden".into());
    let mut seen = Vec::new();
    stage.world.take_changes(|changes| {
        assert!(changes.id() == avatar.id() && changes.pose().is_none());
        let names = Vec::from_iter(changes.entity_type().property_names());
        seen.extend(changes.properties().iter().map(|position| names[*position].to_owned()));
    });
    seen.sort();
    assert_eq!(seen, ["hp", "notes"]);
}
