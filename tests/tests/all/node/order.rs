//! A client's routes and entity calls reach the world in the order in which it sent them.

use super::game::*;

/// Sends the numbers as entity calls, calls of a route and sends, and waits for none.
fn send_mixed(client: &TestClient, count: usize) -> (Vec<String>, Vec<impl Future + use<>>) {
    let mut random = fastrand::Rng::with_seed(1);
    let notes = Vec::from_iter((0..count).map(|number| number.to_string()));
    let mut calls = Vec::new();
    for note in &notes {
        match random.u8(..3) {
            0 => assert!(client.me::<Trader>().call(Jot(text(note)))),
            1 => calls.push(client.peer().call::<routes::MarketJot>(&text(note))),
            _ => client.peer().send::<routes::MarketMutter>(&text(note)).unwrap(),
        }
    }
    (notes, calls)
}

in_time! {
    async fn routes_and_entity_calls_keep_one_order_among_other_clients() {
        let game = Game::start().await;
        let mut clients = Vec::new();
        for player in ["Ann", "Bob", "Cat"] {
            game.add(player, 0).await;
            clients.push(game.login(player).await);
        }
        let sent = Vec::from_iter(clients.iter().map(|client| send_mixed(client, 60)));
        for (client, (notes, _calls)) in clients.iter_mut().zip(&sent) {
            client.sync().await;
            assert_eq!(&client.me::<Trader>().notes, notes);
        }
    }

    async fn a_route_that_follows_a_resume_at_once_finds_its_entity() {
        let game = Game::start().await;
        game.add("Ann", 0).await;
        let mut first = game.login("Ann").await;
        first.disconnect().await;
        let mut second = game.resume(&game.server, &first).await.unwrap();
        second.peer().send::<routes::MarketMutter>(&text("back")).unwrap();
        second.sync().await;
        assert_eq!(second.me::<Trader>().notes, ["back"]);
    }

    async fn a_reply_follows_the_update_that_its_handler_made() {
        let game = Game::start().await;
        game.add("Ann", 0).await;
        let mut client = game.login("Ann").await;
        client.peer().call::<routes::MarketJot>(&text("seen")).await.unwrap();
        client.until(async {}).await;
        assert_eq!(client.me::<Trader>().notes, ["seen"]);
    }

    async fn all_that_a_client_sent_runs_before_link_lost() {
        let game = Game::start().await;
        game.add("Ann", 0).await;
        let mut client = game.login("Ann").await;
        game.log.take();
        client.peer().send::<routes::MarketMutter>(&text("a")).unwrap();
        client.me::<Trader>().call(Jot(text("b")));
        client.peer().send::<routes::MarketMutter>(&text("c")).unwrap();
        client.disconnect().await;
        assert_eq!(game.log.take(), [r#"Ann link lost ["a", "b", "c"]"#]);
    }
}
