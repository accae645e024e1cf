//! The three maps that all nodes share, as a rule reads and writes them.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::{NodeError, Result};
use super::job::{Condition, DataWrite, Request};
use super::mirror::{self, DataChange, DataMap, Json};
use super::registry::Registry;
use crate::entity::World;

/// A map from text to JSON values that every node of the game has. It is not stored.
///
/// A write belongs to its turn, and this node reads it at once. A key takes 255 bytes, a value
/// 64 KiB, and the three maps together 16 MiB.
///
/// ```
/// use xmldef_rt::entity::World;
///
/// fn double_the_rewards(world: &World) -> xmldef_rt::node::Result {
///     let rate: u32 = world.global_data().get("reward_rate")?.unwrap_or(1);
///     world.global_data().set("reward_rate", &(rate * 2))
/// }
/// ```
///
/// # Panics
///
/// Each method panics if no [`Node`](super::Node) runs the world.
#[derive(Clone, Copy)]
pub struct SharedData<'w> {
    world: &'w World,
    map: DataMap,
}

/// A value of [`SharedData`], as a hook gets it.
#[derive(Clone, Debug)]
pub struct SharedValue(pub(super) Json);

impl World {
    /// The shared map `globalData`.
    pub fn global_data(&self) -> SharedData<'_> {
        self.shared_data(DataMap::Global)
    }

    /// The shared map `baseAppData`. Every node has base parts, and so has it.
    pub fn base_app_data(&self) -> SharedData<'_> {
        self.shared_data(DataMap::BaseApp)
    }

    /// The shared map `cellAppData`. Every node has cell parts, and so has it.
    pub fn cell_app_data(&self) -> SharedData<'_> {
        self.shared_data(DataMap::CellApp)
    }

    /// The shared map that `map` names.
    pub(crate) fn shared_data(&self, map: DataMap) -> SharedData<'_> {
        SharedData { world: self, map }
    }
}

impl SharedData<'_> {
    /// The value of `key`, if it has one. It fails if that is no `T`.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let parsed = self.get_json(key).map(|json| SharedValue(json).parse()).transpose();
        parsed.map_err(|error| error.about(&format!("{key:?} of {}", self.map.name())))
    }

    /// The keys that have values, in order.
    pub fn keys(&self) -> Vec<String> {
        Registry::of(self.world).mirror.keys(self.map)
    }

    /// Gives `key` a value. It fails, and changes nothing, if that is past a limit or has no JSON.
    pub fn set<T: Serialize + ?Sized>(&self, key: &str, value: &T) -> Result {
        self.write(key, Some(to_json(value)?))
    }

    /// Takes the value of `key` away. It fails, and changes nothing, if it is past a limit.
    pub fn delete(&self, key: &str) -> Result {
        self.write(key, None)
    }

    /// Sets `key` to `new` if it has the value `expected` then. `None` is no value.
    ///
    /// `then` runs in a later turn, and is told whether the value was set. Of several nodes that expect
    /// the same value, one succeeds. An error says that the outcome is unknown, which a lone node never gives.
    pub fn compare_and_set<T: Serialize + ?Sized>(
        &self,
        key: &str,
        expected: Option<&T>,
        new: Option<&T>,
        then: impl FnOnce(&mut World, Result<bool>) + Send + 'static,
    ) -> Result {
        let expected = expected.map(to_json).transpose()?;
        self.write_if(key, expected, new.map(to_json).transpose()?, then)
    }

    pub(super) fn get_json(&self, key: &str) -> Option<Json> {
        Registry::of(self.world).mirror.get(self.map, key)
    }

    /// Fails if a write of `value` would.
    #[cfg(feature = "lua")]
    pub(super) fn check(&self, key: &str, value: Option<Json>) -> Result {
        let change = DataChange { map: self.map, key: key.into(), value };
        Registry::of(self.world).mirror.reserve(change).map(drop)
    }

    pub(super) fn write(&self, key: &str, value: Option<Json>) -> Result {
        let mirror = &Registry::of(self.world).mirror;
        let pending = mirror.reserve(DataChange { map: self.map, key: key.into(), value })?;
        mirror.show(&pending);
        self.world.ask_node(Request::WriteData(DataWrite { pending, condition: None }));
        Ok(())
    }

    pub(super) fn write_if(
        &self,
        key: &str,
        expected: Option<Json>,
        value: Option<Json>,
        then: impl FnOnce(&mut World, Result<bool>) + Send + 'static,
    ) -> Result {
        let mirror = &Registry::of(self.world).mirror;
        let pending = mirror.reserve(DataChange { map: self.map, key: key.into(), value })?;
        let condition = Some(Condition { expected, then: Box::new(then) });
        self.world.ask_node(Request::WriteData(DataWrite { pending, condition }));
        Ok(())
    }
}

impl SharedValue {
    /// The value as a `T`, if it is one.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.0).or_else(|error| {
            // An empty table of Lua's is written as a list, and may be meant as a map.
            let value = serde_json::from_str(&self.0).map(mirror::normalised);
            value.and_then(serde_json::from_value).map_err(|_| NodeError::invalid(error))
        })
    }

    /// The value as JSON.
    pub fn json(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for SharedData<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SharedData").field(&self.map).finish()
    }
}

/// Runs as a turn for each confirmed change of one map.
pub(crate) type DataHook = (DataMap, Arc<dyn Fn(&mut World, &DataChange) + Send + Sync>);

fn to_json<T: Serialize + ?Sized>(value: &T) -> Result<Json> {
    mirror::to_json(&serde_json::to_value(value).map_err(NodeError::invalid)?)
}
