//! The static codec, the dynamic one and Lua's must give the same bytes and the same errors.

use mlua::Lua;
use xmldef_rt::lua::{decode_table, encode_table};
use xmldef_rt::{DecodeError, DecodeErrorKind, Limits, Message};
use xmldef_tests::features::{base, rules, shapes};

use super::{features, ty};
use crate::support::delimited;
use crate::support::random::Messages;

fn assert_all_agree<M: Message>(count: usize) {
    let codec = features();
    let lua = Lua::new();
    let ty = codec.message_type(M::FULL_NAME).unwrap();
    let mut messages = Messages::new(codec.registry().descriptor(), M::FULL_NAME, 3);
    for _ in 0..count {
        let tidy = M::decode(&messages.valid()).unwrap().encode_to_vec();
        for bytes in [tidy, messages.valid(), messages.mutated(), messages.mutated()] {
            let fixed = M::decode(&bytes);
            let dynamic = ty.decode(&bytes);
            let through_lua = decode_table(&lua, &ty, &bytes, Limits::DEFAULT)
                .map(|table| encode_table(&ty, &table).unwrap());
            let through_lua =
                through_lua.map_err(|error| error.downcast_ref::<DecodeError>().unwrap().kind());
            let expected = fixed.as_ref().map(M::encode_to_vec).map_err(DecodeError::kind);
            assert_eq!(
                dynamic.as_ref().map(|message| message.encode_to_vec()).map_err(DecodeError::kind),
                expected,
                "{bytes:02x?}"
            );
            assert_eq!(through_lua, expected, "{bytes:02x?}");
            match (fixed, dynamic) {
                (Ok(fixed), Ok(dynamic)) => assert_eq!(dynamic.validate(), fixed.validate()),
                // An enum or bool key shows as its number.
                (Err(fixed), Err(dynamic)) if !fixed.path().contains("by_") => {
                    assert_eq!(dynamic, fixed)
                }
                _ => {}
            }
        }
    }
}

#[test]
fn on_every_feature() {
    assert_all_agree::<shapes::Everything>(150);
    assert_all_agree::<base::Scalars>(500);
    assert_all_agree::<base::Defaults>(500);
    assert_all_agree::<shapes::Containers>(300);
    assert_all_agree::<shapes::Event>(500);
    assert_all_agree::<shapes::Optionals>(500);
    assert_all_agree::<shapes::Relay>(300);
}

#[test]
fn on_rules() {
    assert_all_agree::<rules::Hero>(1000);
    assert_all_agree::<rules::Guild>(200);
    assert_all_agree::<rules::Needs>(500);
}

#[test]
fn on_the_depth_limit() {
    let codec = features();
    let lua = Lua::new();
    let tree = codec.message_type("shapes.Tree").unwrap();
    let nest = |depth| (0..depth).fold(Vec::new(), |inner, _| delimited(2, &inner));
    for depth in [100, 101, 5000] {
        let bytes = nest(depth);
        let expected = shapes::Tree::decode(&bytes).err();
        assert_eq!(
            expected.as_ref().map(DecodeError::kind),
            (depth > 100).then_some(DecodeErrorKind::TooDeep)
        );
        assert_eq!(tree.decode(&bytes).err(), expected);
        let error = decode_table(&lua, &tree, &bytes, Limits::DEFAULT).err();
        assert_eq!(error.as_ref().and_then(|error| error.downcast_ref()), expected.as_ref());
    }
    let deepest = tree.decode(&nest(100)).unwrap().to_string();
    assert_eq!(tree.parse_json(&deepest).unwrap().encode_to_vec(), nest(100));
    let error = tree.parse_json(&r#"{"next":"#.repeat(100_000)).unwrap_err();
    assert!(error.to_string().contains(&DecodeErrorKind::TooDeep.to_string()));
}

#[test]
fn on_the_memory_limit() {
    let limits = Limits::DEFAULT.with_max_memory(100_000);
    let bytes = delimited(2, &[]).repeat(10_000);
    assert_eq!(
        ty("shapes.Tree").decode_with(&bytes, limits).unwrap_err().kind(),
        DecodeErrorKind::TooLarge
    );

    let error = decode_table(&Lua::new(), &ty("shapes.Tree"), &bytes, limits);
    assert_eq!(
        error.unwrap_err().downcast_ref::<DecodeError>().unwrap().kind(),
        DecodeErrorKind::TooLarge
    );
}
