//! The registry and the dynamic codec.

mod agreement;
mod json;
mod native;
mod registry;

use xmldef_rt::dynamic::{DescriptorRegistry, MessageType, XmldefBodyCodec};

pub fn features() -> XmldefBodyCodec {
    XmldefBodyCodec::new(
        &DescriptorRegistry::from_bytes(xmldef_tests::features::DESCRIPTOR).unwrap(),
    )
}

fn ty(full_name: &str) -> MessageType {
    features().message_type(full_name).unwrap()
}
