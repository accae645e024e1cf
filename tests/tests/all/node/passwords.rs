//! Logging in with a password.

use std::time::Duration;

use futures_util::FutureExt;
use xmldef_rt::connection::Code;
use xmldef_rt::entity::{Ref, World};
use xmldef_rt::node::{self, NodeErrorKind, TestClient, TestNode};
use xmldef_rt::tokio::{Peer, Router};

use super::game::connect_with_peer;
use super::vault::game::{handlers, routes};
use super::vault::{Avatar, Property, builder, values_of};

/// A client, and the same as the server sees it.
async fn connect(node: &TestNode) -> (TestClient, Peer) {
    let router = Router::new().on_call(routes::ScriptRun, |_, text| async { Ok(text) });
    connect_with_peer(node, node.server(handlers::contract(), router).unwrap()).await
}

async fn log_in(
    node: &TestNode,
    peer: &Peer,
    name: &str,
    password: &str,
) -> Result<(), NodeErrorKind> {
    let name = Property::Name(name.into());
    let new = Some(Avatar::default());
    let attached = node.attach_with_password(peer, name, Property::PasswordHash, password, new);
    attached.await.map(drop).map_err(|error| error.kind())
}

async fn set_hash(node: &TestNode, name: &str, hash: String) {
    let set = |world: &mut World, avatar: Ref<Avatar>| {
        world.base(avatar).unwrap().set_password_hash(hash);
        node::Result::Ok(())
    };
    node.checkout(Property::Name(name.into()), set).await.unwrap();
}

#[tokio::test]
async fn only_a_salted_hash_is_stored_and_it_outlives_a_crash() {
    let mut node = TestNode::start(builder()).await.unwrap();
    let mut hashes = Vec::new();
    for name in ["Ann", "Bob"] {
        let (_client, peer) = connect(&node).await;
        log_in(&node, &peer, name, "open sesame").await.unwrap();
        hashes.push(values_of(&node, name).await.unwrap().base.password_hash);
    }
    assert!(hashes[0].starts_with("$argon2id$") && !hashes[0].contains("sesame"), "{hashes:?}");
    assert_ne!(hashes[0], hashes[1]);

    node.crash().await;
    node.restart(builder(), Duration::ZERO).await.unwrap();
    let (_client, peer) = connect(&node).await;
    assert_eq!(log_in(&node, &peer, "ANN", "a guess").await, Err(NodeErrorKind::WrongPassword));
    assert_eq!(log_in(&node, &peer, "ANN", "open sesame").await, Ok(()));
}

#[tokio::test]
async fn only_the_right_password_takes_a_session_over() {
    let node = TestNode::start(builder()).await.unwrap();
    let (mut first, first_peer) = connect(&node).await;
    log_in(&node, &first_peer, "Ann", "open sesame").await.unwrap();

    let (mut second, second_peer) = connect(&node).await;
    for guess in ["", "open sesame ", "Open sesame"] {
        let outcome = log_in(&node, &second_peer, "Ann", guess).await;
        assert_eq!(outcome, Err(NodeErrorKind::WrongPassword));
    }
    first.sync().await;
    assert_eq!(first.me::<Avatar>().name, "Ann");
    assert_eq!(second_peer.identity(), None);

    log_in(&node, &second_peer, "Ann", "open sesame").await.unwrap();
    assert_eq!(first.peer().closed().await.code(), Code::REPLACED);
    second.sync().await;
    assert_eq!(second.me::<Avatar>().name, "Ann");
}

#[tokio::test]
async fn of_several_first_logins_at_once_one_sets_the_password() {
    let node = TestNode::start(builder()).await.unwrap();
    let mut connections = Vec::new();
    for password in ["one", "two", "three", "four"] {
        connections.push((connect(&node).await, password));
    }
    let logins = connections.iter().map(|((_, peer), word)| log_in(&node, peer, "Ann", word));
    let outcomes = futures_util::future::join_all(logins).await;

    assert_eq!(outcomes.iter().filter(|outcome| outcome.is_ok()).count(), 1, "{outcomes:?}");
    for (((_, peer), password), outcome) in connections.iter().zip(outcomes) {
        assert!(outcome.is_ok() || outcome == Err(NodeErrorKind::WrongPassword), "{outcome:?}");
        assert_eq!(peer.identity().is_some(), outcome.is_ok());
        assert_eq!(log_in(&node, peer, "Ann", password).await, outcome);
    }
}

#[tokio::test]
async fn two_first_logins_with_one_password_share_one_entity() {
    let node = TestNode::start(builder()).await.unwrap();
    let (_first, first_peer) = connect(&node).await;
    let (_second, second_peer) = connect(&node).await;
    let first = log_in(&node, &first_peer, "Ann", "open sesame");
    let second = log_in(&node, &second_peer, "ann", "open sesame");
    assert_eq!(tokio::join!(first, second), (Ok(()), Ok(())));
    assert_eq!(node.read(|world| world.all::<Avatar>().count()).await, Ok(1));
}

#[tokio::test]
async fn with_nothing_to_create_an_unknown_name_is_not_found() {
    let node = TestNode::start(builder()).await.unwrap();
    let (_client, peer) = connect(&node).await;
    let name = Property::Name("Ann".into());
    let login = node.attach_with_password::<Avatar>(&peer, name, Property::PasswordHash, "a", None);
    assert_eq!(login.await.unwrap_err().kind(), NodeErrorKind::NotFound);
}

#[tokio::test]
async fn a_password_is_changed_by_its_hash_and_a_bad_hash_admits_nobody() {
    let node = TestNode::start(builder()).await.unwrap();
    let (_client, peer) = connect(&node).await;
    log_in(&node, &peer, "Ann", "old").await.unwrap();
    set_hash(&node, "Ann", node.hash_password(&peer, "new").await.unwrap()).await;
    assert_eq!(log_in(&node, &peer, "Ann", "old").await, Err(NodeErrorKind::WrongPassword));
    assert_eq!(log_in(&node, &peer, "Ann", "new").await, Ok(()));

    set_hash(&node, "Ann", String::new()).await;
    assert_eq!(log_in(&node, &peer, "Ann", "").await, Err(NodeErrorKind::WrongPassword));
    set_hash(&node, "Ann", "plain".into()).await;
    assert_eq!(log_in(&node, &peer, "Ann", "plain").await, Err(NodeErrorKind::Faulty));
}

#[tokio::test]
async fn a_hash_goes_into_no_property_that_is_shown_or_not_stored() {
    let node = TestNode::start(builder()).await.unwrap();
    let (_client, peer) = connect(&node).await;
    for property in [Property::Name, Property::Mood] {
        let name = Property::Name("Ann".into());
        let login = node.attach_with_password(&peer, name, property, "a", Some(Avatar::default()));
        let fault = login.await.unwrap_err().to_string();
        assert!(fault.contains("must be persistent, and visible to none"), "{fault}");
    }
}

/// With no free thread the first hash cannot end, however slowly this test runs.
#[test]
fn a_peer_has_one_hash_at_a_time() {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().max_blocking_threads(1).build().unwrap().block_on(async {
        let node = TestNode::start(builder()).await.unwrap();
        let (_client, peer) = connect(&node).await;
        let (release, released) = std::sync::mpsc::channel::<()>();
        tokio::task::spawn_blocking(move || released.recv());

        let mut first = Box::pin(node.hash_password(&peer, "one"));
        assert!((&mut first).now_or_never().is_none());
        let second = node.hash_password(&peer, "two").await;
        assert_eq!(second.unwrap_err().kind(), NodeErrorKind::Busy);

        drop(release);
        first.await.unwrap();
        node.hash_password(&peer, "three").await.unwrap();
    });
}
