//! Messages as tables.

use mlua::Lua;
use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use xmldef_rt::lua::{decode_table, encode_table};
use xmldef_rt::{DecodeErrorKind, Limits, Message};
use xmldef_tests::features::{base, shapes};

use crate::dynamic::features;

/// Evaluates `code`, in which `m` is the message, and encodes what it returns.
fn through<M: Message>(bytes: &[u8], code: &str) -> Result<M, String> {
    let codec = features();
    let lua = Lua::new();
    let ty = codec.message_type(M::FULL_NAME).unwrap();
    for name in ["m", "again"] {
        lua.globals().set(name, decode_table(&lua, &ty, bytes, Limits::DEFAULT).unwrap()).unwrap();
    }
    let encoded = encode_table(&ty, &lua.load(code).eval().unwrap());
    encoded.map(|bytes| M::decode(&bytes).unwrap()).map_err(|error| error.to_string())
}

#[test]
fn a_uint64_keeps_its_bits() {
    for one_uint64 in [(1 << 53) + 1, 1 << 63, u64::MAX] {
        let sent = base::Scalars { one_uint64, one_fixed64: one_uint64, ..Default::default() };
        let code = format!("assert(m.one_uint64 == {one_uint64:#x}) return m");
        assert_eq!(through(&sent.encode_to_vec(), &code), Ok(sent));
    }
    assert_eq!(through::<base::Scalars>(&[], "{ one_uint64 = 6 / 2 }").unwrap().one_uint64, 3);
}

#[test]
fn empty_bytes_give_defaults_nil_and_fresh_tables() {
    let code = "assert(m.defaults.hp == 100 and m.defaults.rank == 'Bronze' and m.defaults.key == '\\0\\255')
        assert(m.scalars.one_string == '' and m.scalars.one_bool == false and m.scalars.color == 'Red')
        assert(math.type(m.scalars.one_float) == 'float' and math.type(m.scalars.one_int32) == 'integer')
        assert(next(m.optionals) == nil and m.tree.next == nil)
        assert(next(m.events) == nil and m.events ~= again.events and m.events ~= m.lists.ids)
        assert(next(m.containers.by_name) == nil and m.tree ~= again.tree)
        return {}";
    assert_eq!(through(&[], code), Ok(shapes::Everything::default()));
}

#[test]
fn a_property_that_is_none_is_nil() {
    let registry = DescriptorRegistry::from_bytes(xmldef_tests::keep::DESCRIPTOR).unwrap();
    let hand = XmldefBodyCodec::new(&registry).member_type("Guard.hand").unwrap();
    let lua = Lua::new();
    for (bytes, type_name) in [(&b""[..], "nil"), (b"\x0a\x00", "table")] {
        let value = decode_table(&lua, &hand, bytes, Limits::DEFAULT).unwrap();
        assert_eq!(value.type_name(), type_name);
        assert_eq!(encode_table(&hand, &value).unwrap(), bytes);
    }
}

#[test]
fn an_error_names_the_place_and_the_cause() {
    for (code, error) in [
        ("'bytes'", ": expected a table of type shapes.Everything, found the string \"bytes\""),
        ("{ tree = { lable = 'x' } }", ".tree: there is no field \"lable\"; did you mean `label`?"),
        ("{ tree = { 'x' } }", ".tree: expected a field's name as the key, found the integer 1"),
        ("{ tree = { label = 5 } }", ".tree.label: expected a string, found the integer 5"),
        ("{ tree = { label = '\\255' } }", ".tree.label: the string is not UTF-8"),
        ("{ lists = { ids = { 1, nil, 3 } } }", ".lists.ids[2]: the list has a hole here"),
        (
            "{ lists = { ids = { 1, '2' } } }",
            ".lists.ids[2]: expected an integer, found the string \"2\"",
        ),
        (
            "{ lists = { ids = { 1.0, 2.5 } } }",
            ".lists.ids[2]: expected an exact integer, found the float 2.5",
        ),
        (
            "{ lists = { ids = { 2^53 } } }",
            ".lists.ids[1]: expected an exact integer, found the float 9007199254740992.0",
        ),
        (
            "{ lists = { ids = { [0] = 1 } } }",
            ".lists.ids: expected a list, whose keys count from 1, found the integer 0",
        ),
        (
            "{ scalars = { one_uint64 = 2^53 } }",
            ".scalars.one_uint64: expected an exact integer, found the float 9007199254740992.0",
        ),
        (
            "{ scalars = { one_int32 = 0.5 } }",
            ".scalars.one_int32: expected an exact integer, found the float 0.5",
        ),
        ("{ scalars = { one_uint32 = -1 } }", ".scalars.one_uint32: -1 is out of range for uint32"),
        (
            "{ scalars = { one_float = 1e39 } }",
            ".scalars.one_float: 1e39 is out of range for float",
        ),
        (
            "{ scalars = { one_bool = 0 } }",
            ".scalars.one_bool: expected a boolean, found the integer 0",
        ),
        (
            "{ scalars = { color = 'Gren' } }",
            ".scalars.color: base.Color has no item \"Gren\"; did you mean `Green`?",
        ),
        (
            "{ containers = { by_color = { Red = '', [0] = '' } } }",
            ".containers.by_color[0]: the key is given both by name and by number",
        ),
        (
            "{ events = { { score = 0, joined = '' } } }",
            ".events[1]: `joined` and `score` are both given, but are in the oneof `kind`",
        ),
    ] {
        assert_eq!(
            through::<shapes::Everything>(&[], code),
            Err(format!("cannot encode shapes.Everything{error}"))
        );
    }
}

#[test]
fn a_table_that_holds_itself_or_stands_for_billions_is_refused() {
    for (code, kind) in [
        ("m.next = m return m", DecodeErrorKind::TooDeep),
        (
            "m.label = ('x'):rep(1e4) for _ = 1, 60 do m = { children = { m, m } } end return m",
            DecodeErrorKind::TooLarge,
        ),
    ] {
        assert!(through::<shapes::Tree>(&[], code).unwrap_err().ends_with(&kind.to_string()));
    }
}

#[test]
fn kept_fields_are_no_way_past_the_schema() {
    assert_eq!(through::<shapes::Relay>(b"\x48\x01", "m").unwrap().encode_to_vec(), b"\x48\x01");
    for bytes in [r"\16\1", r"\255"] {
        assert!(
            through::<shapes::Relay>(&[], &format!("{{ __xmldef_unknown = '{bytes}' }}")).is_err()
        );
    }
}

#[test]
fn a_table_is_read_in_whatever_order_lua_holds_it() {
    let code = "local ids = {}
        for index = 100, 1, -1 do ids[index] = index end
        ids[101], ids.stray = 101, true
        ids[101], ids.stray = nil, nil
        return setmetatable({ lists = { ids = ids } }, { __index = error, __pairs = error })";
    let ids = through::<shapes::Everything>(&[], code);
    assert_eq!(ids.unwrap().lists.ids, Vec::from_iter(1..=100));
}

#[test]
fn a_stray_key_is_found_wherever_it_lies_in_a_list() {
    for count in 0..40 {
        for (key, found) in
            [("'1'", "the string \"1\""), ("1.5", "the float 1.5"), ("-1", "the integer -1")]
        {
            let code = format!(
                "local ids = {{ [{key}] = 1 }} for index = 1, {count} do ids[index] = 1 end
                return {{ lists = {{ ids = ids }} }}"
            );
            let error = through::<shapes::Everything>(&[], &code).unwrap_err();
            assert!(error.ends_with(&format!("whose keys count from 1, found {found}")), "{error}");
        }
    }
}

#[test]
fn a_key_that_is_right_in_one_struct_is_refused_in_another() {
    for code in [
        "{ tree = { label = 'a', next = { label = 'b', tree = {} } } }",
        "{ tree = { label = 'a', next = { [true] = 'b' } } }",
        "{ tree = { label = 'a', next = { label = print } } }",
    ] {
        let error = through::<shapes::Everything>(&[], code).unwrap_err();
        assert!(error.starts_with("cannot encode shapes.Everything.tree.next"), "{error}");
    }
}

#[test]
fn a_state_with_no_memory_left_gives_errors_and_goes_on() {
    let lua = Lua::new();
    let ty = features().message_type("shapes.Tree").unwrap();
    let code =
        "local tree = {} for _ = 1, 90 do tree = { label = 'x', next = tree } end return tree";
    let tree = lua.load(code).eval().unwrap();
    lua.gc_collect().unwrap();
    lua.set_memory_limit(lua.used_memory() + 512).unwrap();
    assert!(encode_table(&ty, &tree).unwrap_err().to_string().contains("memory"));

    lua.set_memory_limit(0).unwrap();
    let bytes = encode_table(&ty, &tree).unwrap();
    lua.set_memory_limit(lua.used_memory() + 512).unwrap();
    assert!(decode_table(&lua, &ty, &bytes, Limits::DEFAULT).is_err());

    lua.set_memory_limit(0).unwrap();
    let again = decode_table(&lua, &ty, &bytes, Limits::DEFAULT).unwrap();
    assert_eq!(encode_table(&ty, &again).unwrap(), bytes);
}
