//! Who is admitted.

use xmldef_build::descriptor::Descriptor;
use xmldef_rt::connection::{Contract, Policy, Status};
use xmldef_rt::tokio::download_descriptor;

use super::*;
use crate::support::{Schema, repository, test_schema};

/// The contract of the test schema after an edit to each of its files.
fn edited(from: &str, to: &str) -> Contract {
    let schema = Schema::new(&[]);
    for file in ["manifest.xml", "arena.xml", "cluster.xml"] {
        let text =
            std::fs::read_to_string(repository().join("tests/schemas/net").join(file)).unwrap();
        schema.write(file, text.replace(from, to));
    }
    let full = schema.descriptor();
    Contract::from_descriptors(&full, &xmldef_build::client_profile(&full))
}

async fn try_join(contract: &Contract, policy: Policy) -> Result<ToServer, Status> {
    Client::new(contract.clone(), Router::new())
        .application("ticket")
        .connect(pipe(&arena().1.policy(policy)))
        .await
}

#[tokio::test]
async fn a_refusal_names_the_modules_that_differ() {
    let refusal = try_join(&edited("maxLength=\"12\"", "maxLength=\"9\""), Policy::default())
        .await
        .unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "SCHEMA_MISMATCH: the schemas differ in the modules: arena (the server has version 1.0.0)"
    );
}

#[tokio::test]
async fn a_server_only_edit_keeps_clients_but_not_links() {
    let contract = edited("Cluster.load", "Cluster.burden");
    assert!(try_join(&contract, Policy::default()).await.is_ok());
    let server = Server::for_servers(handlers::contract(), Router::new()).unwrap();
    let refusal = Client::link(contract, Router::new()).connect(pipe(&server)).await.unwrap_err();
    assert!(refusal.message().contains("modules: cluster "), "{refusal}");
}

#[tokio::test]
async fn a_policy_admits_released_schemas_or_any() {
    let old = edited("Arena.blob", "Arena.lump");
    let other = edited("Arena.blob", "Arena.heap");
    let released = Policy::default().also_admit([old.client_hash()]);
    assert!(
        try_join(&old, released.clone()).await.is_ok() && try_join(&other, released).await.is_err()
    );
    assert!(try_join(&other, Policy::default().admit_any()).await.is_ok());
    let stranger =
        try_join(&edited("packageId=\"net\"", "packageId=\"shop\""), Policy::default().admit_any())
            .await;
    assert!(stranger.unwrap_err().message().contains("the package `net`"));
}

#[tokio::test]
async fn a_hook_has_the_last_word_and_handlers_see_the_version() {
    let policy = Policy::default().decide(|hello, verdict| match &*hello.version {
        "0.9.0" if hello.application == b"ticket" => verdict,
        _ => Err(Status::new(Code(1001), "please update")),
    });
    assert_eq!(
        try_join(&handlers::contract(), policy.clone()).await.unwrap_err(),
        Status::new(Code(1001), "please update")
    );
    let peer = try_join(&edited("1.0.0", "0.9.0"), policy).await.unwrap();
    assert_eq!(
        (peer.version(), peer.call::<routes::ArenaLogin>(&text("ann")).await),
        ("1.0.0", Ok(text("0.9.0")))
    );
}

#[tokio::test]
async fn the_client_descriptor_can_be_downloaded_only_if_shared() {
    let server = arena().1;
    assert_eq!(download_descriptor(pipe(&server)).await.unwrap_err().code(), Code::REFUSED);
    let bytes = download_descriptor(pipe(&server.policy(Policy::default().share_descriptor())))
        .await
        .unwrap();
    assert_eq!(
        Descriptor::from_bytes(&bytes).unwrap(),
        xmldef_build::client_profile(&test_schema("net"))
    );
    assert_eq!(Descriptor::from_bytes(xmldef_tests::net::DESCRIPTOR).unwrap(), test_schema("net"));
}

#[tokio::test(start_paused = true)]
async fn a_handshake_that_does_not_come_is_timed_out_on_both_sides() {
    let start = tokio::time::Instant::now();
    let mut goodbye = Vec::new();
    pipe(&arena().1).read_to_end(&mut goodbye).await.unwrap();
    assert!(goodbye.ends_with(b"the handshake took too long") && start.elapsed().as_secs() == 10);

    let (near, _mute) = duplex(4096);
    assert_eq!(client().connect(near).await.unwrap_err().code(), Code::TIMED_OUT);
}
