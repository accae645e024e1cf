//! Native members through the dynamic codec.

use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};

use crate::support::test_schema;

#[test]
fn only_an_engine_s_members_have_its_encoding() {
    let registry = DescriptorRegistry::new(test_schema("mixed")).unwrap();
    let codec = XmldefBodyCodec::for_engine(&registry);
    assert!(codec.member_type("Wolf.hp").unwrap().has_engine_encoding());
    assert!(codec.member_type("Wolf.client.onHowl").unwrap().has_engine_encoding());
    for member in ["Property.value", "Property.reader", "Property.cell.getAsync", "Client.client"] {
        let ty = codec.member_type(member).unwrap();
        assert!(!ty.has_engine_encoding(), "{member}");
        assert!(ty.decode_engine(&[0; 4]).is_err(), "{member}");
        assert!(ty.decode(&[]).unwrap().encode_engine().is_err(), "{member}");
    }
}
