//! The scripts on a node in memory, with a clock that the tests move.

mod protocol {
    xmldef_macros::include_xmldef!("protocol/manifest.xml");
}

use std::time::Duration;

use xmldef_rt::connection::Failure;
use xmldef_rt::entity::{AskError, World};
use xmldef_rt::lua::Scripts;
use xmldef_rt::node::{Node, NodeBuilder, TestClient, TestNode};
use xmldef_rt::tokio::Router;

use protocol::entities::avatar::{Avatar, base, cell};
use protocol::login::{LoginError, LoginRequest};
use protocol::routes;
use protocol::world::DigError;

const PASSWORD: &str = "open sesame";

fn game() -> NodeBuilder {
    let scripts = Scripts::folder(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts"));
    Node::builder(World::new(&protocol::entities::SCHEMA), protocol::DESCRIPTOR).scripts(scripts)
}

async fn log_in(
    node: &TestNode,
    name: &str,
    password: &str,
) -> Result<TestClient, Failure<LoginError>> {
    let server = node.server(protocol::handlers::contract(), Router::new()).unwrap();
    let mut client = node.connect(&server).await;
    let request = LoginRequest { name: name.into(), password: password.into() };
    client.peer().call::<routes::LoginEnter>(&request).await?;
    client.sync().await;
    Ok(client)
}

#[tokio::test]
async fn a_tired_avatar_recovers() {
    let mut node = TestNode::start(game()).await.unwrap();
    let mut ann = log_in(&node, "Ann", PASSWORD).await.unwrap();
    for _ in 0..3 {
        ann.ask::<Avatar, _>(base::Dig {}).await.unwrap();
    }
    let tired = ann.ask::<Avatar, _>(base::Dig {}).await;
    assert_eq!(tired, Err(AskError::Declared(DigError::TooTired)));

    node.advance(Duration::from_secs(30)).await;
    ann.ask::<Avatar, _>(base::Dig {}).await.unwrap();
    assert_eq!(ann.me::<Avatar>().gold, 40);
}

#[tokio::test]
async fn what_was_found_outlives_a_crash() {
    let mut node = TestNode::start(game()).await.unwrap();
    let mut ann = log_in(&node, "Ann", PASSWORD).await.unwrap();
    ann.ask::<Avatar, _>(base::Dig {}).await.unwrap();

    node.crash().await;
    node.restart(game(), Duration::ZERO).await.unwrap();
    let ann = log_in(&node, "ann", PASSWORD).await.unwrap();
    assert_eq!(ann.me::<Avatar>().gold, 10);
}

#[tokio::test]
async fn players_see_each_other_walk() {
    let node = TestNode::start(game()).await.unwrap();
    let mut ann = log_in(&node, "Ann", PASSWORD).await.unwrap();
    let mut bob = log_in(&node, "Bob", PASSWORD).await.unwrap();
    ann.call::<Avatar>(cell::Step { x: 1.0, z: 0.5 }).await;

    bob.sync().await;
    let seen = bob.all::<Avatar>().find(|avatar| avatar.name == "Ann").unwrap();
    assert_eq!(seen.pose().position, [1.0, 0.0, 0.5]);
}

#[tokio::test]
async fn a_wrong_password_takes_nothing_over() {
    let node = TestNode::start(game()).await.unwrap();
    let mut ann = log_in(&node, "Ann", PASSWORD).await.unwrap();

    let refusal = log_in(&node, "Ann", "just a guess").await.unwrap_err();
    assert_eq!(refusal, Failure::Declared(LoginError::WrongPassword));
    assert!(ann.ask::<Avatar, _>(base::Dig {}).await.is_ok());
}
