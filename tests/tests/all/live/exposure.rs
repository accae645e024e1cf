//! Who may call an exposed method.

use xmldef_build::descriptor::{Callers, Descriptor, Side};
use xmldef_build::{Generator, RustGenerator, client_profile};
use xmldef_rt::entity::{ClientId, EntityId, Refusal, Settings};
use xmldef_tests::doors::entities::beast::Beast;
use xmldef_tests::doors::entities::player::{self, Player};
use xmldef_tests::doors::entities::{SCHEMA, doors};

use super::{Log, Stage};
use crate::support::{Schema, repository};

/// The methods of the component, in the order of their numbers.
const DOORS: [&str; 5] = ["bare", "own", "shut", "typo", "wide"];

impl doors::CellBehaviour for Log {
    fn bare(&mut self, _: &mut doors::Cell<'_>, _: doors::cell::Bare) {
        self.push("bare");
    }

    fn own(&mut self, _: &mut doors::Cell<'_>, _: doors::cell::Own) {
        self.push("own");
    }

    fn shut(&mut self, _: &mut doors::Cell<'_>, _: doors::cell::Shut) {
        self.push("shut");
    }

    fn typo(&mut self, _: &mut doors::Cell<'_>, _: doors::cell::Typo) {
        self.push("typo");
    }

    fn wide(&mut self, _: &mut doors::Cell<'_>, _: doors::cell::Wide) {
        self.push("wide");
    }
}

impl player::BaseBehaviour for Log {
    fn grant(&mut self, _: &mut player::Base<'_>, _: player::base::Grant) {
        self.push("grant");
    }
}

/// A world with the clients 1 and 2, of which 2 has a player.
fn stage() -> (Stage, Log) {
    let mut stage = Stage::of(&SCHEMA, Settings::default());
    let log = Log::default();
    let for_cells = log.clone();
    let for_bases = log.clone();
    stage.world.cell_behaviour::<doors::Doors>(move || Box::new(for_cells.clone()));
    stage.world.base_behaviour::<Player>(move || Box::new(for_bases.clone()));
    stage.connect(1, &SCHEMA);
    stage.connect(2, &SCHEMA);
    stage.play(2, Player::default());
    (stage, log)
}

/// Has `client` call each of `count` method numbers on `entity`, and returns the methods that ran.
fn knock(stage: &mut Stage, log: &Log, client: u64, entity: EntityId, count: usize) -> Vec<String> {
    stage.tick();
    for number in 0..count {
        _ = stage.world.receive(ClientId(client), &[entity.0 as u8, number as u8]);
    }
    stage.tick();
    log.take()
}

#[test]
fn a_player_obeys_only_its_own_client() {
    let (mut stage, log) = stage();
    let player = stage.play(1, Player::default()).id();
    let count = DOORS.len() + 1;
    assert_eq!(knock(&mut stage, &log, 1, player, count), ["bare", "own", "wide"]);
    assert_eq!(knock(&mut stage, &log, 2, player, count), ["wide"]);

    // Its base part keeps it closed while nobody owns it.
    stage.world.disconnect(ClientId(1));
    assert_eq!(knock(&mut stage, &log, 2, player, count), ["wide"]);
}

#[test]
fn an_entity_with_only_a_cell_part_obeys_its_viewers_until_it_has_an_owner() {
    let (mut stage, log) = stage();
    let beast = stage.spawn(Beast::default());
    assert_eq!(knock(&mut stage, &log, 2, beast.id(), DOORS.len()), ["bare", "wide"]);

    stage.world.give(beast, ClientId(1));
    assert_eq!(knock(&mut stage, &log, 1, beast.id(), DOORS.len()), ["bare", "own", "wide"]);
    assert_eq!(knock(&mut stage, &log, 2, beast.id(), DOORS.len()), ["wide"]);
}

#[test]
fn a_closed_method_is_refused_to_its_owner_and_still_serves_the_server() {
    let (mut stage, log) = stage();
    let player = stage.play(1, Player::default());
    stage.tick();
    stage.clients[&1].own::<Player>().unwrap().call(player::base::Grant {});
    assert_eq!(stage.deliver(), [Err(Refusal::NotExposed)]);
    assert!(log.take().is_empty());

    stage.world.base_of(player).call(player::base::Grant {});
    stage.tick();
    assert_eq!(log.take(), ["grant"]);
}

fn project(dialect: &str, block: &str, tags: &str) -> Schema {
    let definition = format!("<root><{block}><act>{tags}</act></{block}></root>");
    let files = [("entities.xml", "<root><A/></root>"), ("entity_defs/A.def", &definition)];
    Schema::of_entities(&format!(r#"dialect="{dialect}""#), &files)
}

#[test]
fn each_wording_has_its_callers_and_a_doubtful_one_a_warning() {
    let cases = [
        ("kbengine", "CellMethods", "<Exposed> </Exposed>", Callers::OwnerOrViewers, 0),
        ("kbengine", "CellMethods", "<Exposed>True</Exposed>", Callers::OwnerOrViewers, 0),
        ("kbengine", "CellMethods", "<Exposed><!-- -->\nOWN_CLIENT\n</Exposed>", Callers::Owner, 0),
        ("kbengine", "CellMethods", "<Exposed>all_clients</Exposed>", Callers::Viewers, 0),
        (
            "kbengine",
            "CellMethods",
            "<Exposed>ALL_CLIENTS</Exposed><Exposed>OWN_CLIENT</Exposed>",
            Callers::Owner,
            0,
        ),
        ("kbengine", "CellMethods", "<Exposed><OWN_CLIENT/></Exposed>", Callers::Owner, 1),
        ("kbengine", "CellMethods", "<Exposed>0</Exposed>", Callers::Server, 1),
        ("kbengine", "BaseMethods", "<Exposed> FALSE </Exposed>", Callers::Server, 1),
        ("kbengine", "BaseMethods", "<Exposed>no</Exposed>", Callers::Server, 1),
        ("kbengine", "BaseMethods", "<Exposed>ALL_CLIENTS</Exposed>", Callers::Owner, 1),
        ("bigworld", "CellMethods", "<Exposed/>", Callers::OwnerOrViewers, 0),
        ("bigworld", "CellMethods", "<Exposed> ALL_CLIENTS </Exposed>", Callers::Viewers, 0),
        ("bigworld", "CellMethods", "<Exposed>own_client</Exposed>", Callers::Owner, 1),
        ("bigworld", "BaseMethods", "<Exposed/>", Callers::Owner, 0),
    ];
    for (dialect, block, tags, callers, warnings) in cases {
        let compiled = project(dialect, block, tags).load().unwrap();
        let entities = compiled.descriptor.entities.unwrap();
        assert_eq!(entities.definitions[0].methods[0].allowed_callers(), callers, "{tags}");
        assert_eq!(compiled.warnings.len(), warnings, "{tags}");
    }
    for word in ["false", "true", "OWN"] {
        let errors =
            project("bigworld", "CellMethods", &format!("<Exposed>{word}</Exposed>")).errors();
        assert!(errors[0].starts_with("`<Exposed>` is empty"), "{errors:?}");
    }
}

#[test]
fn the_wording_changes_no_hash_no_engine_number_and_nothing_for_clients() {
    for (dialect, word) in [
        ("kbengine", "false"),
        ("kbengine", "OWN_CLIENT"),
        ("kbengine", "ALL_CLIENTS"),
        ("bigworld", "ALL_CLIENTS"),
    ] {
        let bare = project(dialect, "CellMethods", "<Exposed/>").descriptor();
        let mut worded =
            project(dialect, "CellMethods", &format!("<Exposed>{word}</Exposed>")).descriptor();
        assert!(!bare.to_json().contains("callers"));
        assert_eq!(client_profile(&worded), client_profile(&bare));
        assert_eq!(Descriptor::from_bytes(&worded.to_binary()).unwrap(), worded);
        assert!(
            worded.entities.as_mut().unwrap().definitions[0].methods[0].callers.take().is_some()
        );
        assert_eq!(worded, bare);
    }
}

#[test]
fn a_released_descriptor_opens_no_player_to_its_viewers() {
    for name in ["realm", "keep"] {
        let path = repository().join(format!("tests/released/0.1/{name}.bin"));
        let released = xmldef_build::load(path).unwrap().descriptor;
        let definitions = &released.entities.as_ref().unwrap().definitions;
        let methods = definitions.iter().flat_map(|entity| &entity.methods);
        let widest = methods
            .filter(|method| method.side == Side::Cell)
            .map(|method| method.allowed_callers())
            .max();
        assert_eq!(widest, Some(Callers::OwnerOrViewers));

        let rust = RustGenerator::default().generate(&released).files.remove(0).contents;
        assert!(!String::from_utf8(rust).unwrap().contains("Callers::Viewers"));
    }
}
