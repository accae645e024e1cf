//! Entities in modules. The text of their errors is in `ui/`.

use xmldef_build::descriptor::{Descriptor, Side};
use xmldef_build::{Generator, PackageGenerator, Profile, RustGenerator, UnityGenerator};
use xmldef_rt::entity::{ClientId, Replicas, SpaceId, World};
use xmldef_rt::{EntityRef, Member, Message, RowRef};
use xmldef_tests::guild::entities::avatar::{self, Avatar};
use xmldef_tests::guild::entities::exhibit::Exhibit;
use xmldef_tests::guild::entities::guild::Guild;
use xmldef_tests::guild::entities::monster::{self, Monster};
use xmldef_tests::guild::entities::{SCHEMA, unit};
use xmldef_tests::guild::{museum, shop};
use xmldef_tests::guild_client;

use crate::support::{Schema, test_schema};

fn sides(declarations: &str) -> Vec<Side> {
    let descriptor = Schema::new(&[("game", declarations)]).descriptor();
    descriptor.entities.unwrap().find("A").unwrap().sides.clone()
}

/// Every file that a client is built from.
fn client_files(descriptor: &Descriptor) -> Vec<(String, Vec<u8>)> {
    let client = xmldef_build::client_profile(descriptor);
    let mut files = PackageGenerator::new(Profile::Client).generate(descriptor).files;
    files.extend(UnityGenerator::default().generate(descriptor).files);
    files.extend(RustGenerator::default().generate(&client).files);
    files.into_iter().map(|file| (file.path, file.contents)).collect()
}

#[test]
fn parts_follow_from_members() {
    use Side::{Base, Cell, Client};
    assert_eq!(sides(r#"<entity name="A"/>"#), [Base]);
    assert_eq!(
        sides(r#"<entity name="A"><method name="m" side="client"/></entity>"#),
        [Base, Client]
    );
    assert_eq!(sides(r#"<entity name="A"><volatile/></entity>"#), [Cell]);
    assert_eq!(sides(r#"<entity name="A"><volatile yaw="true"/></entity>"#), [Cell, Client]);
    let inherited = r#"
        <component name="C"><method name="m" side="cell" callers="viewers"/></component>
        <entity name="P" abstract="true"><slot name="c" type="game.C"/></entity>
        <entity name="A" extends="P"><property name="p" type="bool" side="base"/></entity>"#;
    assert_eq!(sides(inherited), [Base, Cell, Client]);
}

#[test]
fn a_default_is_what_an_entity_starts_with_and_not_what_absent_bytes_mean() {
    let exhibit = Exhibit::default();
    assert!(exhibit.cell.is_open);
    assert_eq!(exhibit.cell.title, "untitled");
    assert_eq!(exhibit.cell.rarity, shop::Rarity::Rare);
    assert_eq!(exhibit.base.wing, museum::Wing::East);

    let mut untyped = SCHEMA.new_values("Exhibit").unwrap();
    let is_open = untyped.entity_type().property("isOpen").unwrap();
    assert_eq!(untyped.get(is_open).unwrap(), [8, 1]);
    untyped.set(is_open, &[]).unwrap();
    assert!(untyped.get(is_open).unwrap().is_empty());
}

#[test]
fn a_reference_reaches_only_its_type_and_its_heirs() {
    let mut world = World::new(&SCHEMA);
    let monster = world.create(Monster::default());
    let guild = world.create(Guild::default());

    let target: EntityRef<unit::Unit> = monster.into();
    assert_eq!(world.resolve(target), Some(monster.id()));
    assert_eq!(world.find::<Monster>(target), Some(monster));
    assert_eq!(world.find::<Avatar>(target), None);
    assert_eq!(world.resolve(EntityRef::<unit::Unit>::from_number(guild.id().0)), None);
    assert_eq!(world.resolve(EntityRef::<Avatar>::from_number(monster.id().0)), None);
    assert_eq!(world.resolve(EntityRef::<unit::Unit>::NONE), None);
    world.destroy(monster);
    assert_eq!(world.resolve(target), None);
}

#[test]
fn references_are_numbers_on_the_wire_and_in_json() {
    let units = [1, 300].map(EntityRef::from_number).into();
    let sighting = shop::Sighting { units };
    assert_eq!(sighting.encode_to_vec(), [0x0a, 3, 1, 0xac, 2]);
    assert_eq!(serde_json::to_string(&sighting).unwrap(), r#"{"units":[1,300]}"#);

    let item = shop::Item { maker: RowRef::from_number(1 << 40), ..Default::default() };
    assert_eq!(shop::Item::decode(&item.encode_to_vec()), Ok(item));
    assert_eq!(serde_json::from_value::<shop::Item>(serde_json::json!(item)).unwrap(), item);
}

#[test]
fn two_methods_can_take_one_request() {
    let order = shop::Order { name: "axe".into(), ..Default::default() };
    let bytes = order.encode_to_vec();
    assert_eq!(avatar::base::Buy(order.clone()).encode_to_vec(), bytes);
    assert_eq!(avatar::BaseCall::decode("sell", &bytes), Ok(avatar::BaseCall::Sell(order.into())));

    let nameless = avatar::BaseCall::Buy(Default::default());
    assert_eq!(nameless.validate().unwrap_err().path(), "shop.Order.name");
}

#[test]
fn heirs_share_the_struct_of_an_inherited_method() {
    let greet = unit::cell::Greet { how: Some(unit::cell::greet::How::Words("hi".into())) };
    let bytes = avatar::CellCall::Greet(greet.clone()).encode_to_vec();
    assert_eq!(monster::CellCall::decode("greet", &bytes), Ok(monster::CellCall::Greet(greet)));
}

#[test]
fn a_client_built_from_the_client_profile_follows_references() {
    let mut world = World::new(&SCHEMA);
    let ann = world.create(Avatar::default());
    let wolf = world.create(Monster::default());
    world.enter_space(ann, SpaceId(1));
    world.enter_space(wolf, SpaceId(1));
    world.cell(ann).unwrap().set_target(wolf.into());
    world.connect(ClientId(1), guild_client::entities::SCHEMA.client_hash());
    world.give(ann, ClientId(1));
    world.tick();

    let mut replicas = Replicas::new(&guild_client::entities::SCHEMA);
    world.take_output(|_, bytes| replicas.receive(bytes).unwrap());
    let own = replicas.own::<guild_client::entities::avatar::Avatar>().unwrap();
    let target = replicas.get::<guild_client::entities::monster::Monster>(own.target).unwrap();
    assert_eq!(target.combat.hp, 100);
    assert_eq!(own.target, EntityRef::from(target));
}

#[test]
fn a_server_only_edit_changes_no_client_byte() {
    let before = test_schema("guild");
    let expected = client_files(&before);
    let avatar = r#"<reserved name="score"/>"#;
    let module = r#"<reserved name="Pet"/>"#;
    let edits = [
        (avatar, r#"<property name="aaa" type="shop.Shortage" side="cell" persistent="true"/>"#),
        (
            avatar,
            r#"<method name="aaa" side="cell"><field id="1" name="x" type="row[Guild]"/></method>"#,
        ),
        (module, r#"<entity name="Aaa"><method name="m" side="base" request="Blow"/></entity>"#),
        (module, r#"<entity name="Aaa" abstract="true"><method name="m" side="client"/></entity>"#),
        (module, r#"<component name="Aaa"><method name="m" side="client"/></component>"#),
        (r#"callers="viewers" perSecond="2""#, r#"callers="owner""#),
        (r#"visible="others" detail="near""#, r#"visible="all" persistent="true""#),
        (r#"index="key" ignoreCase="true""#, r#"index="plain" renamedFrom="nick""#),
        (r#"<validate max="1000000"/>"#, ""),
        (r#"<volatile position="true" yaw="true"/>"#, r#"<volatile roll="true"/>"#),
        (r#"radius="10""#, r#"radius="11""#),
    ];
    for (old, new) in edits {
        let after = Schema::copy_of("guild").edit("world.xml", old, new).descriptor();
        assert_ne!(after.package.schema_root_hash, before.package.schema_root_hash, "{new}");
        assert!(client_files(&after) == expected, "{new}");
    }
}

#[test]
fn definitions_that_clients_do_not_see_change_no_client_byte_either() {
    let schema = Schema::copy_of("guild");
    schema.write("scripts/entities.xml", "<root><Rock/></root>");
    let rock =
        "<root><Properties><ore><Type>UINT8</Type><Flags>BASE</Flags></ore></Properties></root>";
    schema.write("scripts/entity_defs/Rock.def", rock);
    let end = "</protocol-manifest>";
    schema.edit(
        "manifest.xml",
        end,
        &format!(r#"<entities path="scripts" dialect="kbengine"/>{end}"#),
    );
    assert!(client_files(&schema.descriptor()) == client_files(&test_schema("guild")));
}

#[test]
fn order_letter_case_and_documentation_change_no_hash() {
    let hash = |declarations: &str| {
        Schema::new(&[("game", declarations)]).descriptor().package.schema_root_hash
    };
    let clean = r#"
        <entity name="P" abstract="true"><method name="m" side="cell" callers="owner"/></entity>
        <entity name="A" extends="P">
          <property name="a" type="list[entity[P]]" side="cell" visible="all"/>
          <property name="b" type="string" side="base" persistent="true" index="key"/>
        </entity>"#;
    let typed = r#"
        <Entity Name=" A " extends="game.P" doc="One.">
          <Property name="b" type="String" side="BASE" persistent="1" index=" Key " doc="Two."/>
          <property name="a" type="List< Entity< P > >" Side="Cell" visible="ALL"/>
        </Entity>
        <entity name="P" abstract="TRUE"><method name="m" side="Cell" callers="Owner" doc="Three."/></entity>"#;
    assert_eq!(hash(typed), hash(clean));
}

#[test]
fn chains_and_detail_levels_have_limits() {
    let chain = |length: usize| {
        let links = (1..length).map(|n| format!(r#"<entity name="E{n}" extends="E{}"/>"#, n - 1));
        Schema::new(&[("game", &(String::from_iter(links) + r#"<entity name="E0"/>"#))])
    };
    assert!(chain(32).load().is_ok());
    assert_eq!(chain(33).errors(), ["this chain of `extends` is over the limit of 32"]);

    let rings = |count: usize| {
        let levels = (0..count).map(|n| format!(r#"<detail name="d{n}" radius="{n}"/>"#));
        Schema::new(&[(
            "game",
            &format!(r#"<entity name="A">{}</entity>"#, String::from_iter(levels)),
        )])
    };
    assert!(rings(24).load().is_ok());
    assert_eq!(rings(99).errors(), ["this has over 24 detail levels"]);
}

#[test]
fn a_component_that_no_entity_holds_is_in_a_descriptor_that_loads() {
    let component = r#"<struct name="Wound"/>
        <component name="Health">
            <property name="wound" type="Wound" side="cell" visible="all"/>
            <method name="onHurt" side="client"><field id="1" name="damage" type="int32"/></method>
        </component>"#;
    let abstract_holder =
        r#"<entity name="A" abstract="true"><slot name="health" type="Health"/></entity>"#;
    for holder in ["", abstract_holder] {
        let full = Schema::new(&[("game", &format!("{component}{holder}"))]).descriptor();
        assert_eq!(Descriptor::from_bytes(&full.to_binary()).as_ref(), Ok(&full));
        assert!(xmldef_build::client_profile(&full).types.is_empty());
    }
}

#[test]
fn a_generated_replica_gives_its_properties_as_bytes_too() {
    let mut world = World::new(&SCHEMA);
    let mut ann = Avatar::default();
    ann.base.gold = 7;
    let ann = world.create(ann);
    world.enter_space(ann, SpaceId(1));
    world.connect(ClientId(1), SCHEMA.client_hash());
    world.give(ann, ClientId(1));
    world.tick();

    let mut replicas = Replicas::new(&SCHEMA);
    world.take_output(|_, bytes| replicas.receive(bytes).unwrap());
    let replica = replicas.untyped(ann.into()).unwrap();
    let get = |name| replica.get(replica.entity_type().property(name).unwrap());
    assert_eq!(get("gold"), Some(vec![8, 7]));
    assert_eq!(get("combat.hp"), Some(vec![8, 100]));
    assert_eq!(get("friends"), None);
}
