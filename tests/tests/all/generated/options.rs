//! The macro's options.

use std::collections::HashSet;

use xmldef_rt::Message;

mod engine {
    pub use xmldef_rt as net;
}

/// Stands for a type of another library, such as glam's `Vec2`. It has no `Default` and no serde.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vec2([f32; 2]);

mod mapped {
    use super::Vec2;

    xmldef_macros::include_xmldef!(
        "schemas/features/manifest.xml",
        serde,
        runtime = super::engine::net,
        map("base.Point" => Vec2),
        derive(Eq, Hash, Clone) for "shapes.Tree",
        derive(PartialOrd, PartialEq) for "base.Color",
        attribute(#[repr(align(64))]) for "service",
    );

    impl From<base::Point> for Vec2 {
        fn from(point: base::Point) -> Self {
            Self([point.x, point.y])
        }
    }

    impl From<Vec2> for base::Point {
        fn from(Vec2([x, y]): Vec2) -> Self {
            Self { x, y }
        }
    }
}

#[test]
fn a_mapped_struct_has_the_same_bytes_and_json() {
    use xmldef_tests::features::shapes::Everything;
    let descriptor = crate::support::test_schema("features");
    let mut messages = crate::support::random::Messages::new(&descriptor, Everything::FULL_NAME, 5);
    for _ in 0..200 {
        let bytes = messages.valid();
        let plain = Everything::decode(&bytes).unwrap();
        let mapped = mapped::shapes::Everything::decode(&bytes).unwrap();
        assert_eq!(mapped.encode_to_vec(), plain.encode_to_vec());
        assert_eq!(serde_json::to_string(&mapped).unwrap(), serde_json::to_string(&plain).unwrap());
    }
    let lists = mapped::base::Lists { points: vec![Vec2([1.0, 0.0])], ..Default::default() };
    assert_eq!(lists.encode_to_vec(), b"\xb2\x01\x05\x0d\0\0\x80\x3f");
}

#[test]
fn derives_and_attributes_reach_their_scope_alone() {
    assert_eq!(HashSet::from([mapped::shapes::Tree::default(), Default::default()]).len(), 1);
    assert_eq!(align_of::<mapped::service::Secret>(), 64);
    assert_eq!(align_of::<mapped::base::Point>(), 4);
}
