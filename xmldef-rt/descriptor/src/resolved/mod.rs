//! A descriptor with every question answered that a generator or a codec would ask.
//!
//! A [`Model`] follows aliases and decides, once for all back ends, each field's [`Presence`] and
//! default, where a container is [wrapped](ValueType::Wrapped), how a list is [packed](Packing),
//! which fields exclude one another, and which lead back to their own struct.
//!
//! Its enums are exhaustive on purpose. When the schema language gains a kind of value, a generator
//! stops compiling until it handles that kind, and so never writes wrong code for it.
//!
//! ```
//! use xmldef_descriptor::resolved::{Model, Presence, ValueType};
//! use xmldef_descriptor::{Descriptor, ScalarKind};
//!
//! # let path = std::path::Path::new("../../tests/released/0.1/features.bin");
//! let descriptor = Descriptor::from_file(path)?;
//! let model = Model::new(&descriptor);
//! let hero = model.structs().find(|body| body.ty.full_name == "rules.Hero").unwrap();
//! assert_eq!(hero.fields[0].value_type, ValueType::Scalar(ScalarKind::String));
//! assert_eq!(hero.fields[0].presence, Presence::Implicit);
//! # Ok::<(), xmldef_descriptor::LoadError>(())
//! ```

mod declaration;
mod field;
mod initial;
mod method;
mod model;
mod nesting;
mod numbering;
mod route;
mod value_type;

pub use crate::model::constant::Constant;
pub use declaration::{Alias, Declaration, Enum, Member, Oneof, Struct};
pub use field::{Field, Presence};
pub use initial::InitialValue;
pub use method::MethodStruct;
#[doc(hidden)]
pub use method::method_structs;
pub use model::Model;
pub use numbering::Numbering;
pub use route::{Reply, Route, RouteError};
pub use value_type::{Packing, Spelling, ValueType, WireType};
