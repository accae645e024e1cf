//! Gives a Lua state a node's functions.

use std::sync::Arc;

use mlua::{Error, ExternalResult, Lua, Table};

use super::link::{AsyncNatives, Link};
use super::{logins, queries, reaching, reloading, requests, shared_data, stored};
use crate::dynamic::DescriptorRegistry;
use crate::entity::World;
use crate::lua::entities::{Files, Natives, Runtime, assemble, load_glue};
use crate::lua::{LoadedScripts, LuaError, LuaHost, Scripts};
use crate::node::handle::Node;

/// Scripts that have been loaded for a node that is about to start.
pub(in crate::node) struct NodeScripts {
    pub loaded: LoadedScripts,
    link: Link,
    /// The files as they were at the start, if they are to be watched.
    watched: Option<Files>,
}

impl NodeScripts {
    pub fn install(
        scripts: Scripts,
        world: &mut World,
        descriptor: &[u8],
    ) -> Result<Self, LuaError> {
        let link = Link::default();
        let watched = scripts.watched_files();
        let loaded =
            scripts.install_with(world, descriptor, |lua, runtime| add_all(lua, runtime, &link))?;
        Ok(Self { loaded, link, watched })
    }

    pub fn start(self, node: &Node) {
        self.link.connect(node);
        if let Some(files) = self.watched {
            tokio::spawn(reloading::watch(self.link, files));
        }
    }
}

impl Node {
    /// A [`LuaHost`] for this node's schema, whose handlers can also log peers in and run turns on
    /// entities. It needs the feature `lua`. `docs/lua.md` has an example.
    ///
    /// It is for a game whose entities are all Rust. A node that has
    /// [scripts](crate::node::NodeBuilder::scripts) takes its handlers from those, and refuses this.
    pub fn lua_host(&self) -> mlua::Result<LuaHost> {
        if self.shared.scripts.is_some() {
            let fault = "this node has scripts, so its Lua handlers belong in their `handlers.lua`";
            return Err(Error::runtime(fault));
        }
        let registry = DescriptorRegistry::from_bytes(self.shared.descriptor).into_lua_err()?;
        let host = LuaHost::new(&registry)?;
        let link = Link::default();
        link.connect(self);
        add_all(host.lua(), &assemble(&host, &self.shared.model)?, &link)?;
        Ok(host)
    }
}

fn add_all(lua: &Lua, runtime: &Arc<Runtime>, link: &Link) -> mlua::Result<()> {
    let natives = Natives::new(lua, runtime)?;
    let async_natives = AsyncNatives { lua, link, runtime, table: &natives.table };
    requests::add(&natives, &async_natives)?;
    stored::add(&natives, &async_natives)?;
    logins::add(&async_natives)?;
    queries::add(&natives, &async_natives)?;
    shared_data::add(&natives, &async_natives)?;
    reaching::add(&async_natives)?;
    reloading::add(&async_natives)?;

    let node = link.clone();
    let peers = move |_: &Lua, ()| Ok(node.node().map(|node| node.peers()).unwrap_or_default());
    lua.globals().get::<Table>("xmldef")?.set("peers", lua.create_function(peers)?)?;
    load_glue(lua, runtime, "node", include_str!("node.lua"), &natives)?;
    load_glue(lua, runtime, "shared_data", include_str!("shared_data.lua"), &natives)
}
