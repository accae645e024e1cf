//! Logins, takeovers, lost links and what a rule does to a session.

use xmldef_rt::tokio::Router;
use xmldef_tests::bazaar::entities::account::{self, Account};

use super::game::*;

async fn whoami(client: &TestClient) -> String {
    client.peer().call::<routes::MarketWhoami>(&Text::default()).await.unwrap().text
}

async fn login_to_account(game: &Game) -> TestClient {
    let (mut client, peer) = game.stranger().await;
    let key = account::Property::Login("ann".into());
    game.attach_or_create(&peer, key, Account::default()).await.unwrap();
    client.sync().await;
    client
}

/// Gives the only client that has an account this trader instead.
async fn choose(game: &mut Game, row: RowRef<Trader>) {
    game.with(row, |world, trader| {
        let account = world.all::<Account>().next().unwrap();
        assert!(world.give(trader, world.owner_of(account).unwrap()));
    })
    .await;
}

async fn account_count(game: &Game) -> usize {
    game.read(|world| world.all::<Account>().count()).await.unwrap()
}

in_time! {
    async fn a_login_loads_places_and_authenticates() {
        let mut game = Game::start().await;
        game.add_offline("Ann", 5).await;
        let client = game.login("ann").await;
        assert_eq!(game.log.take(), ["Ann created", "Ann placed", "Ann Attached"]);
        assert_eq!(client.me::<Trader>().gold, 5);
        assert_eq!(whoami(&client).await, "row 1 of Trader");
        assert_eq!(game.peers().len(), 1);

        game.advance(200 * SECOND).await;
        assert!(game.log.take().is_empty());
    }

    async fn a_login_that_fails_leaves_no_session() {
        let game = Game::start().await;
        let (mut client, peer) = game.stranger().await;
        assert_eq!(kind(game.attach::<Trader>(&peer, name("Ann")).await), Some(NodeErrorKind::NotFound));
        assert!(client.peer().call::<routes::MarketWhoami>(&Text::default()).await.is_err());
        let turn = game.with_entity(&peer, |_, _: Ref<Trader>| node::Result::Ok(())).await;
        assert_eq!(kind(turn), Some(NodeErrorKind::NotFound));

        let ann = game.add("Ann", 0).await;
        client.disconnect().await;
        peer.closed().await;
        assert_eq!(kind(game.attach_row(&peer, ann).await), Some(NodeErrorKind::Disconnected));
        let guest = game.attach_guest(&peer, |world| world.create(trader("Guest", 0))).await;
        assert_eq!(kind(guest), Some(NodeErrorKind::Disconnected));
        assert!(game.peers().is_empty());
        assert_eq!(live_count(&game).await, 1);
    }

    async fn a_login_is_answered_when_what_its_hooks_changed_is_durable() {
        let mut game = Game::start().await;
        game.add("Lucky", 0).await;
        game.set_database_away(true);
        let (_client, peer) = game.stranger().await;
        let node = game.node();
        let mut login = Box::pin(node.attach::<Trader>(&peer, name("Lucky")));
        assert!(game.is_waiting(&mut login).await);
        game.set_database_away(false);
        login.await.unwrap();
        assert_eq!(stored_gold(&game).await, [7]);
    }

    async fn a_second_login_takes_over_and_the_first_cannot_come_back() {
        let game = Game::start().await;
        game.add("Ann", 5).await;
        let mut first = game.login("Ann").await;
        first.call::<Trader>(Jot(text("mine"))).await;
        game.log.take();

        let second = game.login("Ann").await;
        assert_eq!(first.peer().closed().await.code(), Code::REPLACED);
        assert_eq!(second.me::<Trader>().notes, ["mine"]);
        let resumed = game.resume(&game.server, &first).await;
        assert_eq!(resumed.unwrap_err().code(), Code::SESSION_ENDED);
        assert_eq!(game.log.take(), ["Ann TakenOver"]);
        assert_eq!(game.peers().len(), 1);
    }

    async fn a_takeover_whose_hook_fails_leaves_the_first_client_playing() {
        let game = Game::start().await;
        game.add("Jealous", 5).await;
        let mut first = game.login("Jealous").await;
        let (_second, peer) = game.stranger().await;
        let login = game.attach::<Trader>(&peer, name("Jealous")).await;
        assert_eq!(kind(login), Some(NodeErrorKind::Undone));
        assert_eq!(peer.identity(), None);
        assert_eq!(first.ask::<Trader, _>(Jot(text("still"))).await, Ok(Purse { gold: 5 }));
    }

    async fn first_logins_at_the_same_time_create_one_entity_and_leave_one_client() {
        let game = Game::start().await;
        let (first, first_peer) = game.stranger().await;
        let (second, second_peer) = game.stranger().await;
        let (one, other) = tokio::join!(
            game.attach_or_create(&first_peer, name("Ann"), trader("", 5)),
            game.attach_or_create(&second_peer, name("ann"), trader("", 5)),
        );
        assert_eq!(one.unwrap(), other.unwrap());
        assert_eq!(stored_gold(&game).await, [5]);
        assert_eq!(game.peers().len(), 1);
        let reason = tokio::select! {
            reason = first.peer().closed() => reason,
            reason = second.peer().closed() => reason,
        };
        assert_eq!(reason.code(), Code::REPLACED);
    }

    async fn an_entity_lingers_for_a_minute_and_is_then_put_away() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 5).await;
        let mut client = game.login("Ann").await;
        game.log.take();
        client.disconnect().await;
        game.advance(59 * SECOND).await;
        assert_eq!(game.log.take(), ["Ann link lost []"]);
        assert!(game.peers().is_empty());
        game.earn_unawaited(ann, 1).await;

        game.advance(3 * SECOND).await;
        assert_eq!(game.log.take(), ["Ann Ended", "Ann destroying"]);
        assert_eq!(stored_gold(&game).await, [6]);
        let resumed = game.resume(&game.server, &client).await;
        assert_eq!(resumed.unwrap_err().code(), Code::SESSION_ENDED);
    }

    async fn a_client_resumes_with_its_token_again_and_again() {
        let mut game = Game::start().await;
        game.add("Ann", 5).await;
        let mut client = game.login("Ann").await;
        client.call::<Trader>(Jot(text("mine"))).await;
        game.log.take();
        for _ in 0..3 {
            client.disconnect().await;
            game.advance(50 * SECOND).await;
            client = game.resume(&game.server, &client).await.unwrap();
            assert_eq!(whoami(&client).await, "row 1 of Trader");
            client.sync().await;
            assert_eq!(client.me::<Trader>().notes, ["mine"]);
            assert_eq!(game.log.take(), [r#"Ann link lost ["mine"]"#, "Ann Resumed"]);
        }
        game.advance(100 * SECOND).await;
        assert!(game.log.take().is_empty());
    }

    async fn a_resume_replaces_a_connection_that_still_seems_alive() {
        let game = Game::start().await;
        game.add("Ann", 5).await;
        let first = game.login("Ann").await;
        let mut second = game.resume(&game.server, &first).await.unwrap();
        assert_eq!(first.peer().closed().await.code(), Code::REPLACED);
        assert_eq!(second.ask::<Trader, _>(Jot(text("hi"))).await, Ok(Purse { gold: 5 }));
    }

    async fn a_token_is_random_and_ends_with_its_node() {
        let mut game = Game::start().await;
        game.add("Ann", 5).await;
        let client = game.login("Ann").await;
        let mut token = client.peer().resume_token().unwrap();
        assert_eq!(token.len(), 16);
        token[15] ^= 1;
        for wrong in [token, vec![1]] {
            let resumed = game.connect_with(&game.server, Router::new(), |new| new.resume(wrong));
            assert_eq!(resumed.await.unwrap_err().code(), Code::SESSION_ENDED);
        }
        game.restart_after(SECOND).await;
        assert_ne!(game.login("Ann").await.peer().resume_token(), client.peer().resume_token());
        let resumed = game.resume(&game.server, &client).await;
        assert_eq!(resumed.unwrap_err().code(), Code::SESSION_ENDED);
    }

    async fn a_login_while_the_entity_lingers_resumes_it() {
        let mut game = Game::start().await;
        game.add("Ann", 5).await;
        let mut first = game.login("Ann").await;
        first.disconnect().await;
        game.log.take();
        let _second = game.login("Ann").await;
        game.advance(100 * SECOND).await;
        assert_eq!(game.log.take(), ["Ann Resumed"]);
    }

    async fn a_peer_that_logs_in_as_another_leaves_the_first_lingering() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 1).await;
        game.add("Bob", 2).await;
        let mut client = game.login("Ann").await;
        for player in ["Ann", "Bob"] {
            client.peer().call::<routes::MarketLogin>(&text(player)).await.unwrap();
        }
        assert_eq!(whoami(&client).await, "row 2 of Trader");
        game.advance(62 * SECOND).await;
        assert!(!game.is_live(ann).await);
        assert_eq!(client.ask::<Trader, _>(Jot(text("hi"))).await, Ok(Purse { gold: 2 }));
    }

    async fn a_session_follows_a_give_through_takeovers_and_resumes() {
        let mut game = Game::start().await;
        let hero = game.add("Hero", 5).await;
        let mut first = login_to_account(&game).await;
        assert_eq!(first.me::<Account>().login, "ann");
        choose(&mut game, hero).await;
        first.sync().await;
        assert_eq!(first.me::<Trader>().gold, 5);
        assert_eq!(game.log.take(), ["Hero placed"]);

        game.advance(200 * SECOND).await;
        let mut second = login_to_account(&game).await;
        assert_eq!(first.peer().closed().await.code(), Code::REPLACED);
        assert_eq!(second.me::<Trader>().gold, 5);
        second.disconnect().await;
        let mut third = game.resume(&game.server, &second).await.unwrap();
        assert_eq!(third.ask::<Trader, _>(Jot(text("hi"))).await, Ok(Purse { gold: 5 }));

        third.disconnect().await;
        game.advance(62 * SECOND).await;
        assert_eq!((live_count(&game).await, account_count(&game).await), (0, 0));
    }

    async fn a_give_of_another_player_s_entity_ends_that_player_s_session() {
        let mut game = Game::start().await;
        let hero = game.add("Hero", 5).await;
        let robbed = game.login("Hero").await;
        let mut robber = login_to_account(&game).await;
        choose(&mut game, hero).await;
        assert_eq!(robbed.peer().closed().await.code(), Code::REPLACED);
        game.advance(200 * SECOND).await;
        assert_eq!(robber.ask::<Trader, _>(Jot(text("hi"))).await, Ok(Purse { gold: 5 }));
    }

    async fn a_guest_is_not_stored_and_ends_with_its_session_whatever_it_was_given() {
        let mut game = Game::start().await;
        let hero = game.add("Hero", 5).await;
        let (mut client, peer) = game.stranger().await;
        game.attach_guest(&peer, |world| world.create(Account::default())).await.unwrap();
        assert_eq!(whoami(&client).await, format!("guest {}", peer.id()));
        choose(&mut game, hero).await;
        client.disconnect().await;
        game.advance(62 * SECOND).await;
        assert_eq!((live_count(&game).await, account_count(&game).await), (0, 0));
        assert_eq!(game.query::<Account>().count().await.unwrap(), 0);
    }

    async fn a_rule_ends_a_session_with_a_reason() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 5).await;
        let client = game.login("Ann").await;
        game.log.take();
        game.with(ann, |world, ann| world.end_session(ann, "banned")).await;
        let reason = client.peer().closed().await;
        assert_eq!(reason.code(), Code::SESSION_ENDED);
        assert!(reason.to_string().contains("banned"), "{reason}");
        assert_eq!(game.log.take(), ["Ann Ended", "Ann destroying"]);
        assert!(game.resume(&game.server, &client).await.is_err());
    }

    async fn a_rule_that_disconnects_a_client_ends_its_connection_and_not_its_session() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 5).await;
        let client = game.login("Ann").await;
        game.with(ann, |world, ann| world.disconnect(world.owner_of(ann).unwrap())).await;
        client.peer().closed().await;
        let mut again = game.resume(&game.server, &client).await.unwrap();
        assert_eq!(again.ask::<Trader, _>(Jot(text("hi"))).await, Ok(Purse { gold: 5 }));
    }

    async fn an_entity_that_is_kept_live_outlasts_its_session() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 5).await;
        let client = game.login("Ann").await;
        game.with(ann, |world, ann| {
            world.keep_live(ann, true);
            world.end_session(ann, "bye");
        })
        .await;
        client.peer().closed().await;
        game.advance(200 * SECOND).await;
        game.log.take();
        let _again = game.login("Ann").await;
        assert_eq!(game.log.take(), ["Ann Attached"]);
    }

    async fn a_method_that_ends_its_entity_is_answered_before_the_connection_ends() {
        let game = Game::start().await;
        game.add("Ann", 5).await;
        let mut client = game.login("Ann").await;
        assert_eq!(client.ask::<Trader, _>(Retire(Text::default())).await, Ok(Purse { gold: 5 }));
        assert!(stored_gold(&game).await.is_empty());
        assert_eq!(client.peer().closed().await.code(), Code::SESSION_ENDED);
    }
}
