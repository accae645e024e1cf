//! What `diff` calls safe really is. For entities, see `live::versions`.

use xmldef_build::descriptor::Descriptor;
use xmldef_rt::connection::{Code, Failure};
use xmldef_rt::tokio::{Client, Router, Server};
use xmldef_tests::{realm, realm_next, shop_new as new, shop_old as old};

use crate::connection::loopback;

#[test]
fn none_of_these_changes_is_called_breaking() {
    for pair in [[old::DESCRIPTOR, new::DESCRIPTOR], [realm::DESCRIPTOR, realm_next::DESCRIPTOR]] {
        let [before, after] = pair.map(|bytes| Descriptor::from_bytes(bytes).unwrap());
        let findings = xmldef_build::diff(&before, &after);
        assert!(
            findings.len() > 3 && !findings.iter().any(|finding| finding.is_breaking()),
            "{findings:?}"
        );
    }
}

#[tokio::test]
async fn a_released_client_plays_on_the_new_server_with_no_policy() {
    let router = Router::new().on_call(new::routes::ShopBuy, |peer, mut purchase| async move {
        assert_eq!((purchase.count, purchase.size, peer.version()), (1, new::shop::Size::Big, "1"));
        (purchase.size, purchase.article) = (new::shop::Size::Huge, "a longer name".into());
        peer.send::<new::routes::ShopAdvertise>(&purchase)?;
        Ok(purchase)
    });
    let (listener, address) = loopback().await;
    tokio::spawn(
        Server::for_clients(new::handlers::contract(), router).unwrap().serve_tcp(listener),
    );

    let server =
        Client::new(old::handlers::contract(), Router::new()).connect_tcp(address).await.unwrap();
    let order = old::shop::Order {
        item: "tea".into(),
        coupon: "x".into(),
        size: old::shop::Size::Large,
        extras: vec![1, 2],
    };
    let reply = server.call::<old::routes::ShopOrder>(&order).await.unwrap();
    assert_eq!(
        (&*reply.item, reply.size, reply.extras),
        ("a longer name", old::shop::Size::Unrecognized(2), vec![1, 2])
    );
    let retired = server.call::<old::routes::ShopHaggle>(&order).await;
    assert!(
        matches!(retired, Err(Failure::Status(status)) if status.code() == Code::UNIMPLEMENTED)
    );

    let stranger =
        Client::new(realm::handlers::contract(), Router::new()).connect_tcp(address).await;
    assert_eq!(stranger.unwrap_err().code(), Code::SCHEMA_MISMATCH);
}
