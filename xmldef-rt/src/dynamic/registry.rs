//! Questions about a descriptor, answered from indexes.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::descriptor::{Descriptor, LoadError, Method, Type};

/// A checked descriptor, indexed by route and by name. It is cheap to clone.
///
/// ```
/// # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
/// use protocol::routes::CHAT_SAY;
///
/// let registry = xmldef_rt::dynamic::DescriptorRegistry::from_bytes(protocol::DESCRIPTOR)?;
/// assert_eq!(registry.find_request_type(CHAT_SAY).unwrap().full_name, "chat.Say");
/// assert_eq!(registry.find_binding_hint(CHAT_SAY), Some("on_chat_say"));
/// # Ok::<(), xmldef_rt::descriptor::LoadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct DescriptorRegistry(Arc<Indexed>);

/// The maps hold positions in the descriptor's tables.
#[derive(Debug)]
struct Indexed {
    descriptor: Descriptor,
    methods_by_route: HashMap<u32, usize>,
    methods_by_name: HashMap<String, usize>,
    types_by_name: HashMap<String, usize>,
}

impl DescriptorRegistry {
    /// Reads a `descriptor.debug.json` or a `descriptor.bin`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Descriptor::from_file(path.as_ref()).map(Self::index)
    }

    /// Reads the contents of a `descriptor.debug.json` or a `descriptor.bin`, or the `DESCRIPTOR` that the macro embeds.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        Descriptor::from_bytes(bytes).map(Self::index)
    }

    /// Takes a descriptor that is in memory, and checks it as if it came from a file.
    pub fn new(descriptor: Descriptor) -> Result<Self, LoadError> {
        descriptor.checked().map(Self::index)
    }

    fn index(descriptor: Descriptor) -> Self {
        let methods = descriptor.methods.iter();
        let types = descriptor.types.iter();
        Self(Arc::new(Indexed {
            methods_by_route: methods.clone().map(|method| method.route_id).zip(0..).collect(),
            methods_by_name: methods.map(|method| method.full_name.clone()).zip(0..).collect(),
            types_by_name: types.map(|ty| ty.full_name.clone()).zip(0..).collect(),
            descriptor,
        }))
    }

    /// The end of a message about an unknown method.
    #[cfg(feature = "lua")]
    pub(crate) fn suggest_method(&self, unknown: &str) -> String {
        let known = self.descriptor().methods.iter().map(|method| &*method.full_name);
        super::suggestion(unknown, known)
    }

    /// The descriptor that the registry indexes.
    pub fn descriptor(&self) -> &Descriptor {
        &self.0.descriptor
    }

    /// The method with this route id.
    pub fn find_method_by_route(&self, route_id: u32) -> Option<&Method> {
        self.0.methods_by_route.get(&route_id).map(|at| &self.descriptor().methods[*at])
    }

    /// The method with this full name, such as `Avatar.move`.
    pub fn find_method_by_name(&self, full_name: &str) -> Option<&Method> {
        self.0.methods_by_name.get(full_name).map(|at| &self.descriptor().methods[*at])
    }

    /// The type with this id.
    pub fn find_type(&self, type_id: u32) -> Option<&Type> {
        let types = &self.descriptor().types;
        types.binary_search_by_key(&type_id, |ty| ty.type_id).ok().map(|at| &types[at])
    }

    /// The type with this full name, such as `avatar.MoveRequest`.
    pub fn find_type_by_name(&self, full_name: &str) -> Option<&Type> {
        self.0.types_by_name.get(full_name).map(|at| &self.descriptor().types[*at])
    }

    /// The type of this route's request.
    pub fn find_request_type(&self, route_id: u32) -> Option<&Type> {
        self.find_type(self.find_method_by_route(route_id)?.request_type_id)
    }

    /// The type of this route's response, if it is a call.
    pub fn find_response_type(&self, route_id: u32) -> Option<&Type> {
        self.find_type(self.find_method_by_route(route_id)?.response_type_id?)
    }

    /// The name of this route's script handler. The client profile has none.
    pub fn find_binding_hint(&self, route_id: u32) -> Option<&str> {
        self.find_method_by_route(route_id)?.binding_hint.as_deref()
    }
}
