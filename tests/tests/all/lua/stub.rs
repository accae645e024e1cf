//! `generate lua-stub`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use mlua::{Lua, Table, Value};
use xmldef_build::{Generator, LuaStubGenerator};
use xmldef_rt::descriptor::Descriptor;
use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::entity::{self, World};
use xmldef_rt::lua::{LuaHost, Script, Scripts};
use xmldef_rt::node::{Node, TestNode};
use xmldef_rt::tokio::Router;
use xmldef_tests::inn;

use crate::outside::corpus::accepted_projects;
use crate::support::{Schema, test_schema};

#[test]
fn the_stubs_pass_the_checks_of_start_up() {
    let odd = Schema::new(&[(
        "odd",
        r#"<struct name="A" doc="]]&#10;error()&#13;error()"><field id="1" name="end" type="bool" doc="@x&#10;error()"/></struct>
        <message id="1" name="One" direction="c2s" request="A" binding="end" doc="[[&#10;error()"/>
        <message id="2" name="Two" direction="c2s" request="A" binding="end"/>
        <message id="3" name="Three" direction="c2s" request="A" binding="勇&quot;]\"/>"#,
    )]);
    let schemas = ["features", "awkward", "net", "guild", "mixed"].map(test_schema);
    for descriptor in schemas.into_iter().chain([odd.descriptor()]) {
        let folder = tempfile::tempdir().unwrap();
        LuaStubGenerator::default().write_to(&descriptor, folder.path()).unwrap();
        let lua = Lua::new();
        lua.load(folder.path().join("types.lua")).exec().unwrap();
        let routes: Table = lua.load(folder.path().join("routes.lua")).eval().unwrap();
        assert_eq!(routes.pairs::<String, u32>().count(), descriptor.routes.len());
        let host = LuaHost::new(&DescriptorRegistry::new(descriptor).unwrap()).unwrap();
        host.start(&Script::file(folder.path().join("handlers.lua")), <Router>::new()).unwrap();
    }
}

/// Generates the stubs into `folder`, and starts them on a world.
fn start_stubs(descriptor: &Descriptor, folder: &Path) {
    LuaStubGenerator::default().write_to(descriptor, folder).unwrap();
    let registry = DescriptorRegistry::new(descriptor.clone()).unwrap();
    let mut world = World::new(&entity::Schema::from_descriptor(&registry, "").unwrap());
    Scripts::folder(folder).install(&mut world, &descriptor.to_binary()).unwrap();
}

#[test]
fn the_stubs_of_parts_pass_the_checks_of_start_up() {
    for name in ["guild", "mixed", "keep", "realm", "clockwork", "inn", "plaza"] {
        start_stubs(&test_schema(name), tempfile::tempdir().unwrap().path());
    }
}

#[test]
#[ignore = "needs the corpus, named by XMLDEF_CORPUS"]
fn the_stubs_of_other_people_s_projects_pass_the_checks_of_start_up() {
    for project in accepted_projects() {
        println!("{}", project.display());
        let descriptor = xmldef_build::load(project).unwrap().descriptor;
        start_stubs(&descriptor, tempfile::tempdir().unwrap().path());
    }
}

#[test]
fn a_method_has_one_stub_in_the_script_of_what_declares_it_whatever_its_name() {
    let xml = r#"<component name="error"><method name="end" side="base" doc="]]&#10;error()"/></component>
        <entity name="Unit" abstract="true"><method name="created" side="cell"/></entity>
        <entity name="Orc" extends="Unit"><slot name="base" type="error"/><method name="give" side="cell"/></entity>"#;
    let folder = tempfile::tempdir().unwrap();
    start_stubs(&Schema::new(&[("odd", xml)]).descriptor(), folder.path());
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(
        read("base/components/error.lua").contains("error_[\"end\"] = function(self, arguments)")
    );
    assert!(read("cell/Unit.lua").contains("function Unit:created_(arguments)"));
    assert!(read("cell/Orc.lua").contains("---@class cell.Orc: entities.Orc, cell.Unit\n"));
    assert!(!read("cell/Orc.lua").contains("created"));
    assert!(read("types.lua").contains("---@field public _give fun(self: xmldef.Entity, client"));
}

#[tokio::test]
async fn the_types_name_exactly_what_a_node_puts_in_xmldef() {
    let builder = Node::builder(World::new(&inn::entities::SCHEMA), inn::DESCRIPTOR);
    let node = TestNode::start(builder).await.unwrap();
    let host = node.lua_host().unwrap();
    let xmldef: Table = host.lua().globals().get("xmldef").unwrap();
    let present: BTreeSet<_> =
        xmldef.pairs::<String, Value>().map(|pair| pair.unwrap().0).collect();

    let folder = tempfile::tempdir().unwrap();
    LuaStubGenerator::default().write_to(&test_schema("inn"), folder.path()).unwrap();
    let mut named = BTreeSet::new();
    let mut class = "";
    for line in fs::read_to_string(folder.path().join("types.lua")).unwrap().lines() {
        class = line.strip_prefix("---@class ").unwrap_or(class);
        let field = line.strip_prefix("---@field ").filter(|_| class == "xmldef");
        if let Some(rest) = field.or(line.strip_prefix("function xmldef.")) {
            named.insert(rest.split([' ', '(']).next().unwrap().to_owned());
        }
    }
    assert_eq!(named, present);
}

#[test]
fn an_engine_s_heir_inherits_from_a_parent_that_declares_nothing() {
    let unit = "<root><BaseMethods><greet/></BaseMethods></root>";
    let schema = Schema::of_entities(
        "dialect='kbengine'",
        &[
            ("entities.xml", "<root><Boss/></root>"),
            ("entity_defs/Unit.def", unit),
            ("entity_defs/Npc.def", "<root><Parent><Unit/></Parent></root>"),
            ("entity_defs/Boss.def", "<root><Parent><Npc/></Parent></root>"),
        ],
    );
    let descriptor = schema.descriptor();
    let scripts = Scripts::texts([
        ("base/Unit.lua", "return { greet = function() xmldef.state.word = 'unit' end }"),
        (
            "base/Npc.lua",
            "return {
                created = function(self) self.base:greet() end,
                greet = function(self) xmldef.state.word = 'npc ' .. tostring(self:is_a('Unit')) end,
            }",
        ),
    ]);
    let bytes = descriptor.to_binary();
    let registry = DescriptorRegistry::new(descriptor).unwrap();
    let entities = entity::Schema::from_descriptor(&registry, "").unwrap();
    let mut world = World::new(&entities);
    let scripts = scripts.install(&mut world, &bytes).unwrap();
    world.spawn(entities.new_values("Boss").unwrap()).unwrap();
    world.tick();
    let word: String = scripts.lua().load("xmldef.state.word").eval().unwrap();
    assert_eq!(word, "npc true");
}

#[test]
fn only_files_that_nobody_edited_follow_the_schema() {
    let folder = tempfile::tempdir().unwrap();
    let generate = |name: &str| {
        let xml = format!(
            r#"<struct name="A"/><message id="1" name="{name}" direction="c2s" request="A"/>"#
        );
        LuaStubGenerator::default()
            .write_to(&Schema::new(&[("a", &xml)]).descriptor(), folder.path())
            .unwrap()
            .len()
    };
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!((generate("First"), generate("Second")), (0, 0));
    assert!(
        read("handlers.lua").contains("---@param request a.A\nfunction M.on_second(peer, request)")
    );

    fs::write(folder.path().join("handlers.lua"), "mine").unwrap();
    assert_eq!((generate("Second"), generate("Third"), generate("Third")), (0, 1, 0));
    assert_eq!(read("handlers.lua"), "mine");
    assert!(read("routes.lua").contains("THIRD = 0x0001"));
}
