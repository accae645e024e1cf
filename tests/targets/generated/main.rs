//! The codec's tests from the package `tests`, and on wasm32 those of a client.

// The tests that are borrowed look for generated code under this name.
extern crate self as xmldef_tests;

#[cfg(target_family = "wasm")]
mod client;
#[path = "../../tests/all/codec/mod.rs"]
mod codec;
#[cfg(target_family = "wasm")]
#[path = "../node/harness.rs"]
mod harness;
#[cfg(target_pointer_width = "32")]
mod narrow_usize;
#[path = "../../src/owned.rs"]
pub mod owned;
mod support;

pub mod features {
    xmldef_macros::include_xmldef!("../schemas/features/manifest.xml", serde, views);
}

pub mod conformance {
    xmldef_macros::include_xmldef!("../schemas/conformance/manifest.xml");
}

#[cfg(target_family = "wasm")]
pub mod net {
    xmldef_macros::include_xmldef!("../schemas/net/manifest.xml");
}

#[cfg(target_family = "wasm")]
pub mod realm {
    xmldef_macros::include_xmldef!("../schemas/realm/manifest.xml");
}
