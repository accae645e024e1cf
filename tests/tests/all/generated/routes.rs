//! Route constants and markers.

use std::any::type_name;
use std::time::Duration;

use xmldef_rt::route::{CallRoute, Direction, Kind, Route, StreamRoute};
use xmldef_rt::{Message, Packet};
use xmldef_tests::features::routes::{self, TestEcho, TestNotify, TestSync, TestWatch};
use xmldef_tests::features::{base, service, shapes};

fn facts<R: Route>() -> (u32, Kind, Direction, bool, Option<Duration>) {
    (R::ID, R::KIND, R::DIRECTION, R::REQUIRES_AUTH, R::TIMEOUT)
}

#[test]
fn a_marker_carries_what_the_schema_says() {
    assert_eq!(
        facts::<TestEcho>(),
        (1, Kind::Call, Direction::ClientToServer, false, Some(Duration::from_millis(1500)))
    );
    assert_eq!(facts::<TestNotify>(), (2, Kind::Send, Direction::ServerToClient, true, None));
    assert_eq!(facts::<TestWatch>(), (3, Kind::Stream, Direction::Bidirectional, true, None));
    assert_eq!(facts::<TestSync>(), (u32::MAX, Kind::Call, Direction::ServerToServer, true, None));
    assert_eq!(<TestWatch as StreamRoute>::Item::FULL_NAME, "shapes.Event");
    assert_eq!(<TestWatch as StreamRoute>::Error::FULL_NAME, "rules.Hero");
    assert!(type_name::<<TestSync as CallRoute>::Error>().ends_with("Infallible"));
}

#[test]
fn packets_go_each_way_that_the_schema_allows() {
    let empty = Packet::from_parts(routes::TEST_WATCH, Vec::new());
    assert_eq!(Packet::to_server::<TestWatch>(&shapes::Empty {}), empty);
    assert_eq!(Packet::to_client::<TestWatch>(&shapes::Empty {}), empty);
    let sync = Packet::between_servers::<TestSync>(&service::Secret { key: vec![9] });
    assert_eq!(sync, Packet::from_parts(routes::TEST_SYNC, vec![0x0a, 1, 9]));
}

#[test]
fn an_enum_that_is_an_error_travels_as_field_one() {
    let error: <TestEcho as CallRoute>::Error = base::Rank::Silver;
    assert_eq!(error.encode_to_vec(), [8, 20]);
    assert_eq!(base::Rank::decode(&[8, 20]), Ok(error));
}
