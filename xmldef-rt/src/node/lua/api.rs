//! The node's functions in the table `xmldef`.

use std::sync::Arc;

use mlua::{
    Error, ExternalResult, FromLuaMulti, Function, IntoLuaMulti, Lua, MultiValue, Result, Table,
    Value,
};

use super::entity::LuaEntity;
use super::members::Members;
use super::turn::Turn;
use crate::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use crate::entity::{ClientId, EntityId, World};
use crate::lua::{Caller, LuaHost};
use crate::node::error::{self, NodeError, NodeErrorKind};
use crate::node::handle::Node;
use crate::node::job::{Job, Outcome, Request, Target};
use crate::tokio::Peer;

/// What one of a handler's calls to the node works with.
struct Call {
    lua: Lua,
    node: Node,
    members: Arc<Members>,
    caller: Caller,
}

/// A script's function, which is to run as a turn of the world.
struct Work {
    function: Function,
    members: Arc<Members>,
    caller: Caller,
}

/// What a [`Work`] has returned or raised.
type Returned = Result<MultiValue>;

impl Node {
    /// A [`LuaHost`] for this node's schema, whose handlers can also log peers in and run turns on
    /// entities. It needs the feature `lua`.
    ///
    /// `docs/lua.md` has an example, and describes what scripts see.
    pub fn lua_host(&self) -> Result<LuaHost> {
        let registry = DescriptorRegistry::from_bytes(self.shared.descriptor).into_lua_err()?;
        let host = LuaHost::new(&registry)?;
        let members = Members::new(self.shared.model.clone(), XmldefBodyCodec::new(&registry));
        let lua = host.lua();
        let api = Api { lua, node: self, members: Arc::new(members) };
        api.add("turn", Call::turn)?;
        api.add("checkout", Call::checkout)?;
        api.add("attach", Call::attach)?;
        #[cfg(feature = "password")]
        {
            api.add("attach_with_password", Call::attach_with_password)?;
            api.add("hash_password", Call::hash_password)?;
        }
        lua.globals().get::<Table>("xmldef")?.set("entity_of", lua.create_function(entity_of)?)?;
        Ok(host)
    }
}

struct Api<'a> {
    lua: &'a Lua,
    node: &'a Node,
    members: Arc<Members>,
}

impl Api<'_> {
    /// Adds a function that waits for the node.
    fn add<Arguments, Waiting>(
        &self,
        name: &'static str,
        function: fn(Call, Arguments) -> Waiting,
    ) -> Result<()>
    where
        Arguments: FromLuaMulti + Send + 'static,
        Waiting: Future<Output = Returned> + Send + 'static,
    {
        let node = self.node.clone();
        let members = self.members.clone();
        let start = move |lua: Lua, arguments: Arguments| {
            let node = node.clone();
            let members = members.clone();
            async move {
                // Lua refuses such a wait too, but only after the node has been asked.
                let Some(caller) = Caller::current() else {
                    return Err(Error::runtime(format!(
                        "`xmldef.{name}` waits, which only a handler can do, and not inside a turn"
                    )));
                };
                function(Call { lua, node, members, caller }, arguments).await
            }
        };
        let xmldef: Table = self.lua.globals().get("xmldef")?;
        xmldef.set(name, self.lua.create_async_function(start)?)
    }
}

fn entity_of(lua: &Lua, peer: Peer) -> Result<Option<LuaEntity>> {
    let Some(turn) = Turn::current(lua) else {
        let fault = "`xmldef.entity_of` works only inside `xmldef.turn` or `xmldef.checkout`";
        return Err(Error::runtime(fault));
    };
    match turn.with_world(|world| world.owned_by(ClientId(peer.id())))? {
        Some(id) => LuaEntity::find(&turn, id),
        None => Ok(None),
    }
}

impl Call {
    async fn turn(self, function: Function) -> Returned {
        let work = self.work(function);
        // The peer's later entity calls take another way to the world, and must not get there first.
        let place_in_order = self.caller.place_in_order();
        let asked = self.node.ask(|core, reply| {
            core.run_handler(|world| Ok(work.run(world, None)), reply, true);
            drop(place_in_order);
        });
        asked.await.unwrap_or_else(|error| self.failure(error))
    }

    async fn checkout(self, (entity, key, function): (String, Table, Function)) -> Returned {
        let kind = self.members.kind(&entity)?;
        let target = Target::Key { kind, key: self.members.key(kind, &key)? };
        let work = self.work(function);
        let asked = self.node.ask(|core, reply| {
            let job = Job::Handler(Box::new(|world, id| work.run(world, Some(id))), reply);
            core.request(Request::Checkout(target, job));
        });
        asked.await.unwrap_or_else(|error| self.failure(error))
    }

    async fn attach(
        self,
        (peer, entity, key, new): (Peer, String, Table, Option<Table>),
    ) -> Returned {
        let kind = self.members.kind(&entity)?;
        let key = self.members.key(kind, &key)?;
        let new = new.map(|table| self.members.new_values(kind, &key, &table)).transpose()?;
        let target = Target::Key { kind, key };
        let attached = match new {
            Some(values) => self.node.attach_or_create_target(&peer, target, values).await,
            None => self.node.attach_target(&peer, target).await,
        };
        self.answer(attached.map(|entity| entity.0))
    }

    #[cfg(feature = "password")]
    async fn attach_with_password(
        self,
        arguments: (Peer, String, Table, String, String, Option<Table>),
    ) -> Returned {
        let (peer, entity, key, hash_property, password, new) = arguments;
        let kind = self.members.kind(&entity)?;
        let key = self.members.key(kind, &key)?;
        let login = crate::node::passwords::PasswordLogin {
            kind,
            hash_position: self.members.property(kind, &hash_property)?.position,
            password: &password,
            new: new.map(|table| self.members.new_values(kind, &key, &table)).transpose()?,
            account: Target::Key { kind, key },
        };
        let attached = self.node.log_in(&peer, login).await;
        self.answer(attached.map(|entity| entity.0))
    }

    #[cfg(feature = "password")]
    async fn hash_password(self, (peer, password): (Peer, String)) -> Returned {
        let hash = self.node.hash_password(&peer, &password).await;
        self.answer(hash)
    }

    fn work(&self, function: Function) -> Work {
        Work { function, members: self.members.clone(), caller: self.caller.clone() }
    }

    fn answer(&self, outcome: error::Result<impl IntoLuaMulti>) -> Returned {
        match outcome {
            Ok(value) => value.into_lua_multi(&self.lua),
            Err(error) => self.failure(error),
        }
    }

    /// What a player can cause in fair play is returned, and the rest is raised.
    fn failure(&self, error: NodeError) -> Returned {
        let name = match error.kind() {
            NodeErrorKind::NotFound => "NotFound",
            NodeErrorKind::Taken => "Taken",
            NodeErrorKind::WrongPassword => "WrongPassword",
            _ => return Err(Error::external(error)),
        };
        (Value::Nil, name).into_lua_multi(&self.lua)
    }
}

impl Work {
    /// Runs on the node's task, inside a turn of the world.
    fn run(self, world: &mut World, entity: Option<EntityId>) -> Outcome {
        let Self { function, members, caller } = self;
        let play = move |turn: &Arc<Turn>| {
            let returned: MultiValue = match entity {
                Some(id) => function.call(LuaEntity::find(turn, id)?)?,
                None => function.call(())?,
            };
            if !is_refusal(&returned) {
                turn.write_back()?;
            }
            Ok(returned)
        };
        let run = |world: &mut World| caller.turn(|lua| Turn::run(lua, members, world, play));
        let client = ClientId(caller.peer_id());
        let returned = match world.owned_by(client) {
            Some(_) => world.at_cost_of(client, run),
            None => run(world),
        };
        let is_error = returned.as_ref().map_or(true, is_refusal);
        Outcome { value: Box::new(error::Result::<Returned>::Ok(returned)), is_error }
    }
}

/// Whether a function has returned `nil` and an error, as a handler does.
fn is_refusal(returned: &MultiValue) -> bool {
    returned.front().is_some_and(Value::is_nil)
        && returned.get(1).is_some_and(|error| !error.is_nil())
}
