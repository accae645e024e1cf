//! What a world and its clients know of the entities: their members, who sees them, and their types.

mod codec;
#[cfg(feature = "dynamic")]
mod descriptor;
mod entity_type;
mod entity_values;
pub(crate) mod levels;
mod model;
pub(crate) mod tables;

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

pub(crate) use codec::ReadCall;
use codec::TypeCodec;
pub use entity_type::EntityType;
pub(crate) use entity_type::{Address, NumberedMember, Rate};
pub use entity_values::EntityValues;
pub(crate) use model::Model;
use tables::{Kind, RustTypes};

/// The entities of a game. The generated `entities::SCHEMA` is one, and with the feature `dynamic`
/// `Schema::from_descriptor` makes one that needs no generated code.
///
/// ```
/// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
/// let avatar = game::entities::SCHEMA.entity_type("Avatar").unwrap();
/// assert_eq!(Vec::from_iter(avatar.property_names()), ["name", "hp", "gold"]);
/// ```
pub struct Schema {
    client_hash: Cow<'static, str>,
    kinds: &'static [Kind<'static>],
    rust_types: &'static [RustTypes],
    /// A generated schema builds it from its tables on first use.
    model: OnceLock<Arc<Model>>,
}

/// For the generated static. `kinds` are in name order, and `rust_types` in the same.
pub const fn generated(
    client_hash: &'static str,
    kinds: &'static [Kind<'static>],
    rust_types: &'static [RustTypes],
) -> Schema {
    let client_hash = Cow::Borrowed(client_hash);
    Schema { client_hash, kinds, rust_types, model: OnceLock::new() }
}

impl Schema {
    /// The schema of a descriptor, in which each property is held as its encoding.
    ///
    /// `client_hash` is the root hash of that descriptor's client profile. A world of this schema
    /// takes [untyped behaviours](super::UntypedBehaviour) only.
    #[cfg(feature = "dynamic")]
    pub fn from_descriptor(
        registry: &crate::dynamic::DescriptorRegistry,
        client_hash: &str,
    ) -> Result<Self, super::error::EntityError> {
        let model = descriptor::model(registry, client_hash)?;
        Ok(Self {
            client_hash: Cow::Owned(client_hash.into()),
            kinds: &[],
            rust_types: &[],
            model: Arc::new(model).into(),
        })
    }

    /// The hash that this schema's clients present in their hello.
    pub fn client_hash(&self) -> &str {
        &self.client_hash
    }

    /// The entity or component called `name`.
    pub fn entity_type(&self, name: &str) -> Option<&EntityType> {
        let model = self.model();
        Some(&model.types[model.position_of(name)?])
    }

    /// The default values of the entity called `name`, for [`World::spawn`](super::World::spawn).
    pub fn new_values(&self, name: &str) -> Option<EntityValues> {
        EntityValues::new(self.model(), name)
    }

    pub(crate) fn model(&self) -> &Arc<Model> {
        self.model.get_or_init(|| {
            let codecs = self.rust_types.iter().map(|types| Box::new(*types) as Box<dyn TypeCodec>);
            Arc::new(Model::new(&self.client_hash, self.kinds, codecs.collect()))
        })
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.model().types.iter().map(EntityType::name)).finish()
    }
}
