//! Setting a node up, and starting it.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use futures_util::stream::FuturesUnordered;
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;

use super::cluster::{Cluster, Founding, OtherNodes};
use super::core::{Core, Fill};
use super::error::{NodeError, Result};
use super::handle::{Node, Shared};
use super::job::Rule;
use super::mirror::{DataChange, DataMap};
use super::opening::Database;
use super::registry::{Place, Registry};
use super::settings::NodeSettings;
use super::shared_data::{DataHook, SharedValue};
use super::task::{Clock, Task};
use crate::entity::world::check_name;
use crate::entity::{Entity, EntityId, HasPart, Ref, SpaceId, World, side};
use crate::store::Store;

type MakeMember = Box<dyn FnOnce(&mut Core, Founding) -> Box<dyn Cluster> + Send>;

/// Makes a node one of a cluster.
pub(crate) struct Joining {
    pub make: MakeMember,
    pub other_nodes: Arc<dyn OtherNodes>,
    #[cfg(feature = "cluster")]
    pub relay: crate::tokio::relay::Relay,
}

/// What a [`Node`] is made from. See [the module](super) for an example.
#[must_use]
pub struct NodeBuilder {
    world: World,
    pub(crate) descriptor: &'static [u8],
    consent: String,
    pub(crate) settings: NodeSettings,
    singletons: Vec<usize>,
    places: Vec<(usize, Place)>,
    spaces: Vec<(String, Fill)>,
    on_start: Vec<Rule>,
    data_hooks: Vec<DataHook>,
    #[cfg(feature = "lua")]
    scripts: Option<crate::lua::Scripts>,
}

impl Node {
    /// Begins a node that runs `world`, which has its behaviours. `descriptor` is the `DESCRIPTOR` of the
    /// same `include_xmldef!` as the world's `SCHEMA`.
    pub fn builder(world: World, descriptor: &'static [u8]) -> NodeBuilder {
        NodeBuilder {
            world,
            descriptor,
            consent: String::new(),
            settings: NodeSettings::default(),
            singletons: Vec::new(),
            places: Vec::new(),
            spaces: Vec::new(),
            on_start: Vec::new(),
            data_hooks: Vec::new(),
            #[cfg(feature = "lua")]
            scripts: None,
        }
    }
}

impl NodeBuilder {
    /// Sets the periods and the time limits.
    pub fn settings(self, settings: NodeSettings) -> Self {
        Self { settings, ..self }
    }

    /// Allows the one migration that [asked for](crate::store::StoreErrorKind::NeedsConsent) this `consent`.
    pub fn consent(self, consent: impl Into<String>) -> Self {
        Self { consent: consent.into(), ..self }
    }

    /// Has the one stored `E` loaded at the start, or created with its defaults the first time. It stays
    /// live, [`World::singleton`] finds it, and no other can be created.
    pub fn singleton<E: Entity>(mut self) -> Self {
        if !self.singletons.contains(&E::KIND) {
            self.singletons.push(E::KIND);
        }
        self
    }

    /// Has `place` put an `E` into a space when it is new, or when the space that it was in is gone.
    ///
    /// One whose space is gone starts from the origin, unless `place` moves it.
    pub fn place<E: Entity + HasPart<side::Cell>>(
        mut self,
        place: impl Fn(&mut World, Ref<E>) + Send + Sync + 'static,
    ) -> Self {
        let typed = move |world: &mut World, id: EntityId| {
            if let Some(entity) = world.find(id) {
                place(world, entity);
            }
        };
        self.places.push((E::KIND, Arc::new(typed)));
        self
    }

    /// Declares a space that is always there, and has `fill` put into it what it starts with.
    ///
    /// A cluster places each such space by load. If its node dies, another opens and fills it anew.
    pub fn space(
        mut self,
        name: impl Into<String>,
        fill: impl Fn(&mut World, SpaceId) + Send + Sync + 'static,
    ) -> Self {
        self.spaces.push((name.into(), Arc::new(fill)));
        self
    }

    /// Runs `set_up` as a turn at each start, once the singletons and the declared spaces are there.
    /// If it is undone, the node does not start.
    ///
    /// In a cluster one node runs it, and keeps what it creates. If that node dies, another runs it again.
    pub fn on_start(mut self, set_up: impl FnOnce(&mut World) + Send + 'static) -> Self {
        self.on_start.push(Box::new(set_up));
        self
    }

    /// Runs `hook` as a turn each time that any node sets a key of the [shared](super::SharedData) `map`.
    pub fn on_data_set(
        mut self,
        map: DataMap,
        hook: impl Fn(&mut World, &str, &SharedValue) + Send + Sync + 'static,
    ) -> Self {
        let on_change = move |world: &mut World, change: &DataChange| {
            if let Some(value) = &change.value {
                hook(world, &change.key, &SharedValue(value.clone()));
            }
        };
        self.data_hooks.push((map, Arc::new(on_change)));
        self
    }

    /// Runs `hook` as a turn each time that any node deletes a key of the [shared](super::SharedData) `map`.
    pub fn on_data_deleted(
        mut self,
        map: DataMap,
        hook: impl Fn(&mut World, &str) + Send + Sync + 'static,
    ) -> Self {
        let on_change = move |world: &mut World, change: &DataChange| {
            if change.value.is_none() {
                hook(world, &change.key);
            }
        };
        self.data_hooks.push((map, Arc::new(on_change)));
        self
    }

    /// Gives Lua scripts each part that has no behaviour in Rust, and each route that has no handler
    /// there. It needs the feature `lua`. `docs/scripts.md` has an example.
    #[cfg(feature = "lua")]
    pub fn scripts(self, scripts: crate::lua::Scripts) -> Self {
        Self { scripts: Some(scripts), ..self }
    }

    /// Opens the database at `url` as [`Store::open`] does, and starts the game on the tokio runtime.
    pub async fn start(self, url: &str) -> Result<Node> {
        self.check()?;
        let store = Box::pin(self.database(url, true).open()).await?;
        self.start_on(store, Clock::Real { start: Instant::now() }).await
    }

    /// Finds what is wrong before the database is written to.
    pub(crate) fn check(&self) -> Result {
        self.settings.check()?;
        check_space_names(&self.spaces)
    }

    pub(crate) fn database<'a>(&'a self, url: &'a str, has_own_thread: bool) -> Database<'a> {
        Database { url, descriptor: self.descriptor, consent: &self.consent, has_own_thread }
    }

    /// Loads the scripts, if there are any, and adds what their `main.lua` asks for.
    #[cfg(feature = "lua")]
    fn load_scripts(&mut self) -> Result<Option<super::lua::NodeScripts>> {
        let Some(scripts) = self.scripts.take() else { return Ok(None) };
        let scripts = super::lua::NodeScripts::install(scripts, &mut self.world, self.descriptor)?;
        for kind in scripts.loaded.singletons() {
            if !self.singletons.contains(&kind) {
                self.singletons.push(kind);
            }
        }
        for name in scripts.loaded.spaces() {
            let loaded = scripts.loaded.clone();
            let key = name.clone();
            self.spaces
                .push((key, Arc::new(move |world, space| loaded.fill_space(world, &name, space))));
        }
        let loaded = scripts.loaded.clone();
        let place: Place = Arc::new(move |world, id| loaded.run_main(world, "place", Some(id)));
        for (kind, entity_type) in self.world.model().types.iter().enumerate() {
            if entity_type.parts[side::CELL] && self.places.iter().all(|(other, _)| *other != kind)
            {
                self.places.push((kind, place.clone()));
            }
        }
        let loaded = scripts.loaded.clone();
        self.on_start.push(Box::new(move |world| loaded.run_main(world, "started", None)));
        self.data_hooks.extend(super::lua::data_hooks(&scripts.loaded));
        Ok(Some(scripts))
    }

    pub(super) async fn start_on(self, store: Store, clock: Clock) -> Result<Node> {
        // Boxed, as a caller with a few such futures would overflow its stack in a debug build.
        Box::pin(self.start_as(store, clock, None)).await
    }

    /// One that is `joining` a cluster is not ready yet when this returns.
    #[cfg_attr(not(feature = "lua"), allow(unused_mut))]
    pub(crate) async fn start_as(
        mut self,
        store: Store,
        clock: Clock,
        joining: Option<Joining>,
    ) -> Result<Node> {
        #[cfg(feature = "lua")]
        let scripts = self.load_scripts()?;
        let start = store.count_start().await?;
        let mut registry = Registry::new(&self.world, &store, start)?;
        registry.places.extend(self.places);
        let model = self.world.model().clone();
        check_space_names(&self.spaces)?;
        let mut core = Core::new(self.world, store.clone(), registry, self.settings);
        core.declared_spaces = self.spaces;
        core.data_writes.hooks = self.data_hooks;
        // In a cluster, a call to a row that is not here is stored too.
        if model.has_durable_methods || joining.is_some() {
            store.prepare_calls().await?;
            core.enable_calls(joining.is_none() && matches!(clock, Clock::Real { .. }));
        }
        let (inputs, input_receiver) = mpsc::unbounded_channel();
        let (controls, control_receiver) = mpsc::unbounded_channel();
        let (ending, ended) = watch::channel(None);
        let node = Node::new(Shared {
            inputs,
            controls,
            ended,
            model,
            descriptor: self.descriptor,
            #[cfg(feature = "lua")]
            scripts: scripts.as_ref().map(|scripts| scripts.loaded.clone()),
            store,
            settings: self.settings,
            directory: core.sessions.directory.clone(),
            waiting_room: core.waiting_room.clone(),
            router: core.gateway.router(),
            servers: Default::default(),
            pulse: core.monitor.pulse.clone(),
            links: Default::default(),
            other_nodes: joining.as_ref().map(|joining| joining.other_nodes.clone()),
            #[cfg(feature = "cluster")]
            relay: joining.as_ref().map(|joining| joining.relay.clone()),
            #[cfg(feature = "prometheus")]
            handles: watch::Sender::new(()),
        });
        #[cfg(feature = "lua")]
        if let Some(scripts) = scripts {
            scripts.start(&node);
        }
        let founding = node.founding(self.singletons, self.on_start);
        let (cluster, founding) = match joining {
            Some(joining) => (Some((joining.make)(&mut core, founding)), None),
            None => (None, Some(founding)),
        };
        let task = Task {
            core,
            cluster,
            clock,
            inputs: input_receiver,
            controls: control_receiver,
            ending,
            awaited: FuturesUnordered::new(),
        };
        tokio::spawn(task.run());

        if let Some(founding) = founding
            && let Err(error) = founding().await
        {
            // So that it holds no row by the time that the caller tries again.
            let _ = node.stop().await;
            return Err(error);
        }
        Ok(node)
    }
}

fn check_space_names(spaces: &[(String, Fill)]) -> Result {
    let mut names = HashSet::new();
    for (name, _) in spaces {
        check_name(name).map_err(NodeError::faulty)?;
        if !names.insert(name) {
            return Err(NodeError::faulty(format_args!("the space {name:?} is declared twice")));
        }
    }
    Ok(())
}

impl fmt::Debug for NodeBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NodeBuilder").field("settings", &self.settings).finish_non_exhaustive()
    }
}
