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
//! # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
//! use xmldef_rt::descriptor::resolved::{Model, Presence, ValueType};
//! use xmldef_rt::descriptor::{Descriptor, ScalarKind};
//!
//! let descriptor = Descriptor::from_bytes(protocol::DESCRIPTOR)?;
//! let model = Model::new(&descriptor);
//! let say = model.structs().find(|body| body.ty.full_name == "chat.Say").unwrap();
//! assert_eq!(say.fields[0].value_type, ValueType::Scalar(ScalarKind::String));
//! assert_eq!(say.fields[0].presence, Presence::Implicit);
//! # Ok::<(), xmldef_rt::descriptor::LoadError>(())
//! ```

mod declaration;
mod field;
mod initial;
mod model;
mod nesting;
mod route;
mod value_type;

pub use super::constant::Constant;
pub use declaration::{Alias, Declaration, Enum, Member, Oneof, Struct};
pub use field::{Field, Presence};
pub use initial::InitialValue;
pub use model::Model;
pub use route::{Reply, Route, RouteError};
pub use value_type::{Packing, Spelling, ValueType, WireType};
