//! Annotated stubs for Lua handlers and entities, and types for the Lua language server.

mod classes;
mod lineage;
mod routes;
mod scripts;
mod syntax;
mod types;

use xmldef_descriptor::Descriptor;
use xmldef_descriptor::resolved::Model;

use super::common::{Generated, Generator, notice, without_repeats};
use lineage::Lineage;

/// The language server's settings: the version of Lua, where `require` looks, and that a message may
/// leave out fields.
const SETTINGS: &str = include_str!("../../../templates/lua/luarc.json");

/// Writes a folder of Lua scripts to start from (feature `lua-stub`). A file that has been edited is
/// never overwritten.
///
/// | File | Holds |
/// |---|---|
/// | `handlers.lua` | A stub for all that clients may send |
/// | `base/NAME.lua`, `cell/NAME.lua` | A stub for each method of that part. A component's is under `components/` |
/// | `routes.lua` | The routes' ids |
/// | `types.lua`, `.luarc.json` | Types and settings for the Lua language server |
///
/// ```
/// use xmldef_build::{Generator, LuaStubGenerator};
///
/// let descriptor = xmldef_build::load("templates/init/protocol/manifest.xml")?.descriptor;
/// let file = &LuaStubGenerator::default().generate(&descriptor).files[0];
/// assert!(String::from_utf8_lossy(&file.contents).contains("function M.on_avatar_move("));
/// # Ok::<(), xmldef_build::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LuaStubGenerator {
    omits_stubs: bool,
}

impl LuaStubGenerator {
    /// Leaves out the stubs of handlers and parts, for a game that has some of them in Rust.
    pub fn without_stubs(self) -> Self {
        Self { omits_stubs: true }
    }
}

impl Generator for LuaStubGenerator {
    fn target(&self) -> &str {
        "lua-stub"
    }

    fn generate(&self, descriptor: &Descriptor) -> Generated {
        let descriptor = &*without_repeats(descriptor);
        let model = Model::new(descriptor);
        let lineage = Lineage::new(descriptor);
        let header = &format!("-- {}", notice(descriptor));

        let mut generated = Generated::default();
        if !self.omits_stubs {
            generated.add_editable_file("handlers.lua", routes::handlers_file(&model));
            for (path, text) in scripts::files(&model, &lineage) {
                generated.add_editable_file(path, text);
            }
        }
        generated.add_editable_file("routes.lua", routes::routes_file(&model, header));
        generated.add_editable_file("types.lua", types::types_file(&model, &lineage, header));
        generated.add_editable_file(".luarc.json", SETTINGS);
        generated
    }
}
