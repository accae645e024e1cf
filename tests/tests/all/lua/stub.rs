//! `generate lua-stub`.

use std::fs;

use mlua::{Lua, Table};
use xmldef_build::{Generator, LuaStubGenerator};
use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::lua::{LuaHost, Script};
use xmldef_rt::tokio::Router;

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
