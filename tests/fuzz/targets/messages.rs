//! The static, view, dynamic and Lua decoders, which must all agree.
#![no_main]

use std::sync::LazyLock;

use xmldef_fuzz::features::{DESCRIPTOR, shapes::Everything, views};
use xmldef_fuzz::owned::{self, Own};
use xmldef_rt::dynamic::MessageType;
use xmldef_rt::lua::{decode_table, encode_table, mlua::Lua};
use xmldef_rt::view::View;
use xmldef_rt::{Limits, Message};

static TYPE: LazyLock<MessageType> =
    LazyLock::new(|| xmldef_fuzz::codec(DESCRIPTOR).message_type(Everything::FULL_NAME).unwrap());
static LUA: LazyLock<Lua> = LazyLock::new(Lua::new);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let decoded = Everything::decode(input);
    let expected = decoded.as_ref().ok().map(Message::encode_to_vec);
    assert_eq!(TYPE.decode(input).ok().map(|message| message.encode_to_vec()), expected);
    let table = decode_table(&LUA, &TYPE, input, Limits::DEFAULT).ok();
    // Lua holds a float as a double, which may quiet a NaN.
    assert_eq!(
        table.map(|table| encode_table(&TYPE, &table).unwrap().len()),
        expected.as_ref().map(Vec::len)
    );

    let mut reused = Everything::decode(&input[input.len() / 2..]).unwrap_or_default();
    assert_eq!(reused.decode_into(input).ok().map(|()| reused.encode_to_vec()), expected);
    owned::assert_same(decoded, views::shapes::Everything::view(input).and_then(Own::own));
});
