//! The schemas whose generated code the targets use.

use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};

pub mod keep {
    xmldef_macros::include_xmldef!("../schemas/keep/entities.xml");
}

pub mod realm {
    xmldef_macros::include_xmldef!("../schemas/realm/manifest.xml");
}

#[cfg(feature = "server")]
pub mod guild {
    xmldef_macros::include_xmldef!("../schemas/guild/manifest.xml");
}

pub fn registry(descriptor: &[u8]) -> DescriptorRegistry {
    DescriptorRegistry::from_bytes(descriptor).unwrap()
}

pub fn codec(descriptor: &[u8]) -> XmldefBodyCodec {
    XmldefBodyCodec::new(&registry(descriptor))
}
