//! What the node stores with an entity beside its properties: its space, and its stored timers.

use serde::{Deserialize, Serialize};

use crate::entity::world::LastSpace;
use crate::entity::{SpaceId, StoredTimer, World};

/// The JSON in a row's column `_node`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Note {
    /// Where the entity's stored pose is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub space: Option<StoredSpace>,
    #[serde(skip_serializing_if = "Vec::is_empty", with = "timers")]
    pub timers: Vec<StoredTimer>,
    /// What a later release has added, which is written back as it is.
    #[serde(flatten)]
    unknown: serde_json::Map<String, serde_json::Value>,
}

/// A space, in words that mean something after a restart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StoredSpace {
    /// One that the game has created under this name.
    Name(String),
    /// One whose number the game has chosen.
    Number(u32),
    /// An instance, by the start of the node that had it and its id there.
    Instance(i64, u32),
}

impl Note {
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        if text.is_empty() { Ok(Self::default()) } else { serde_json::from_str(text) }
    }

    pub fn to_text(&self) -> String {
        if *self == Self::default() {
            return String::new();
        }
        serde_json::to_string(self).expect("every key is a string")
    }
}

impl StoredSpace {
    /// `start` is the number of this run of the node.
    pub fn of(space: &LastSpace, start: i64) -> Self {
        match &space.name {
            _ if space.is_instance => Self::Instance(start, space.id.0),
            Some(name) => Self::Name(name.to_string()),
            None => Self::Number(space.id.0),
        }
    }

    /// The space, unless it is gone.
    pub fn find(&self, world: &World, start: i64) -> Option<SpaceId> {
        match *self {
            Self::Name(ref name) => world.find_space(name),
            Self::Number(number) => Some(SpaceId(number)),
            Self::Instance(its_start, number) => {
                let space = SpaceId(number);
                let may_live = world.is_instance(space) || world.is_space_abroad(space);
                (its_start == start && may_live).then_some(space)
            }
        }
    }
}

mod timers {
    use base64::Engine;
    use base64::engine::general_purpose::STANDARD;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::entity::StoredTimer;

    #[derive(Serialize, Deserialize)]
    struct Timer {
        id: u64,
        method: String,
        /// In base64.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        arguments: String,
        due_ms: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        period_ms: Option<u64>,
    }

    pub fn serialize<S: Serializer>(timers: &[StoredTimer], output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(timers.iter().map(|timer| Timer {
            id: timer.id,
            method: timer.method.clone(),
            arguments: STANDARD.encode(&timer.arguments),
            due_ms: timer.due_ms,
            period_ms: timer.period_ms,
        }))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<StoredTimer>, D::Error> {
        let mut timers = Vec::new();
        for Timer { id, method, arguments, due_ms, period_ms } in Vec::deserialize(input)? {
            let arguments = STANDARD.decode(arguments).map_err(D::Error::custom)?;
            timers.push(StoredTimer { id, method, arguments, due_ms, period_ms });
        }
        Ok(timers)
    }
}
