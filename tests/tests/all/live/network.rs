use std::time::Duration;

use xmldef_rt::connection::Policy;
use xmldef_rt::entity::{Gateway, Replicas, Uplink, World};
use xmldef_rt::tokio::{Client, Server};
use xmldef_tests::realm::entities::SCHEMA;
use xmldef_tests::realm::entities::avatar::Avatar;
use xmldef_tests::realm_next::entities as next;
use xmldef_tests::{realm, realm_next};

use super::SPACE;
use crate::connection::loopback;

#[tokio::test]
async fn a_client_of_another_version_plays_over_tcp_and_loses_its_link() {
    let mut world = World::new(&SCHEMA);
    let mut gateway = Gateway::new();
    let log = super::behaviour::install(&mut world);
    let admit = gateway.admitter();
    let (listener, address) = loopback().await;
    let server = Server::for_clients(realm::handlers::contract(), gateway.router()).unwrap();
    let server = server.policy(Policy::default().admit_any()).on_connect(move |peer| {
        peer.authenticate("ann");
        admit(peer);
    });
    tokio::spawn(server.serve_tcp(listener));

    let mut replicas = Replicas::new(&next::SCHEMA);
    let mut uplink = Uplink::new();
    let client = Client::new(realm_next::handlers::contract(), uplink.router());
    let peer = client.connect_tcp(address).await.unwrap();
    let mut values = Avatar::default();
    values.cell.diary = "x".repeat(2 << 20);
    let avatar = world.create(values);
    world.enter_space(avatar, SPACE);
    log.take();

    let mut lines = Vec::new();
    let mut has_called = false;
    for _ in 0..5000 {
        for client in gateway.receive(&mut world) {
            assert!(world.give(avatar, client));
        }
        world.tick();
        gateway.send(&mut world);
        tokio::time::sleep(Duration::from_millis(1)).await;
        if let Some(own) = replicas.own::<next::avatar::Avatar>().filter(|_| !has_called) {
            assert_eq!(own.diary.len(), 2 << 20, "it is larger than a frame");
            has_called = own.call(next::avatar::base::Spend { arg0: 3 });
        }
        uplink.exchange(&mut replicas, &peer).unwrap();
        lines.extend(log.take());
        match lines.len() {
            0 => {}
            1 => peer.disconnect("done"),
            _ => break,
        }
    }
    assert_eq!(lines, ["Some(\"ann\") spends 3", "link lost"]);
}
