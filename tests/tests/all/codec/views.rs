//! A view must show what the owning decoder gives.

use xmldef_rt::view::View;
use xmldef_rt::{DecodeErrorKind, Message};
use xmldef_tests::features::{base, shapes, views};
use xmldef_tests::owned::{self, Own};

use crate::support::random::Messages;
use crate::support::{delimited, test_schema};

macro_rules! assert_agree {
    ($($module:ident::$name:ident $count:literal)*) => {$(
        let descriptor = test_schema("features");
        let mut messages = Messages::new(&descriptor, $module::$name::FULL_NAME, 8);
        for _ in 0..$count {
            let tidy = $module::$name::decode(&messages.valid()).unwrap().encode_to_vec();
            assert_eq!(views::$module::$name::view(&tidy).unwrap().own().unwrap().encode_to_vec(), tidy);
            for bytes in [messages.valid(), messages.mutated(), messages.mutated()] {
                owned::assert_same($module::$name::decode(&bytes), views::$module::$name::view(&bytes).and_then(Own::own));
            }
        }
    )*};
}

#[test]
fn on_valid_and_on_damaged_bytes() {
    assert_agree!(shapes::Everything 100 base::Scalars 300 base::Lists 300 base::Defaults 300);
    assert_agree!(shapes::Containers 300 shapes::Event 500 shapes::Optionals 300 shapes::Tree 100);
    assert_agree!(shapes::Sheet 500 shapes::Layouts 50);
}

#[test]
fn it_allocates_nothing_and_points_into_its_input() {
    let lists = base::Lists {
        many_string: vec!["a".into(), "b".into()],
        many_int32: (-5..500).collect(),
        ..Default::default()
    };
    let bytes = shapes::Everything { lists, ..Default::default() }.encode_to_vec();
    let allocations = allocation_counter::measure(|| {
        let view = views::shapes::Everything::view(&bytes).unwrap();
        assert!(view.lists.many_int32.iter().map(Result::unwrap).eq(-5..500));
        assert!(
            view.lists
                .many_string
                .iter()
                .all(|text| bytes.as_ptr_range().contains(&text.unwrap().as_ptr()))
        );
        assert!(view.events.is_empty() && view.defaults.hp == 100);
    });
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn a_bad_item_is_found_when_it_is_visited_and_ends_the_list() {
    let bytes = [delimited(14, b"a"), delimited(14, b"\xff"), delimited(14, b"c")].concat();
    let items = Vec::from_iter(views::base::Lists::view(&bytes).unwrap().many_string);
    assert_eq!(
        (items.len(), &items[0], items[1].as_ref().unwrap_err().path()),
        (2, &Ok("a"), "many_string[1]")
    );
}

#[test]
fn a_list_in_two_pieces_of_its_struct_is_refused() {
    let bytes = delimited(2, &delimited(14, b"a")).repeat(2);
    assert_eq!(shapes::Everything::decode(&bytes).unwrap().lists.many_string.len(), 2);
    assert_eq!(
        views::shapes::Everything::view(&bytes).unwrap_err().kind(),
        DecodeErrorKind::Scattered
    );
}

#[test]
fn the_depth_limit_holds() {
    for id in [1, 2] {
        let nest = |depth| (0..depth).fold(Vec::new(), |inner, _| delimited(id, &inner));
        assert!(views::shapes::Tree::view(&nest(100)).unwrap().own().is_ok());
        assert_eq!(
            views::shapes::Tree::view(&nest(101)).unwrap().own().unwrap_err().kind(),
            DecodeErrorKind::TooDeep
        );
    }
}

#[test]
fn a_long_list_is_the_same_stepped_folded_or_decoded() {
    let mixed = || (0..3000_u64).map(|at| at.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (at * 7 % 64));
    let lists = base::Lists {
        many_int32: mixed().map(|value| value as i32).collect(),
        many_uint64: mixed().collect(),
        many_sint64: mixed().map(|value| value as i64 >> 20).collect(),
        many_float: mixed().map(|value| value as f32).collect(),
        ..Default::default()
    };
    let bytes = lists.encode_to_vec();
    assert_eq!(base::Lists::decode(&bytes).unwrap(), lists);
    let view = views::base::Lists::view(&bytes).unwrap();
    assert_eq!(view.own().unwrap(), lists);
    assert!(view.many_int32.iter().map(Result::unwrap).eq(lists.many_int32));
    assert!(view.many_uint64.iter().map(Result::unwrap).eq(lists.many_uint64));
}

#[test]
fn an_error_in_an_inner_list_names_the_field() {
    let bytes = delimited(5, &delimited(1, b"\x01\x80"));
    let row = views::shapes::Containers::view(&bytes).unwrap().grid.iter().next().unwrap().unwrap();
    assert_eq!(row.iter().last().unwrap().unwrap_err().path(), "grid[..][1]");
}
