//! Nothing is lost, and nothing is left behind, when an entity or a connection ends.

use xmldef_tests::plaza::entities::chest::{self, Chest};

use super::*;

/// Logs the player's final gold. Its two `destroying` hooks add 1,100.
fn watch_end(table: &mut Table, player: Ref<Player>) {
    let log = table.log.clone();
    assert!(
        table
            .world
            .on_destroyed(player, move |values| log.push(format!("saved {}", values.base.gold)))
    );
}

#[test]
fn the_final_values_hold_the_waiting_calls_and_what_the_last_hooks_wrote() {
    let mut table = Table::new(Default::default());
    let player = table.world.create(Player::default());
    table.world.enter_space(player, SPACE);
    watch_end(&mut table, player);
    table.world.base_of(player).call(player::base::Earn { arg0: 1 });
    table.world.cell_of(player).call(player::cell::Sell { arg0: 2 });
    table.world.destroy(player);
    assert_eq!(table.log.take(), ["saved 1103"]);
    table.tick();
    assert_eq!(table.world.stats().undelivered_calls, 0);
    assert!(!table.world.on_destroyed(player, |_| ()));
}

#[test]
fn a_player_who_quits_still_gets_what_was_on_its_way() {
    let mut table = Table::new(Default::default());
    let player = table.join(0.0);
    watch_end(&mut table, player);
    table.tick();
    table.world.base_of(player).call(player::base::Earn { arg0: 1 });
    table.own(0).call(player::cell::Sell { arg0: 2 });
    table.own(0).call(player::cell::Quit {});
    table.tick();
    assert_eq!(table.log.take(), ["saved 1103"]);
}

#[test]
fn a_chest_that_ends_itself_is_looted_once_however_it_goes() {
    for is_also_destroyed in [false, true] {
        let mut table = Table::new(Default::default());
        let players = [table.join(0.0), table.join(0.0)];
        let chest = table.world.create(Chest::default());
        table.world.enter_space(chest, SPACE);
        for player in players {
            table.world.cell_of(chest).call(chest::cell::Loot { arg0: player.id().0 });
        }
        if is_also_destroyed {
            table.world.destroy(chest);
        }
        table.tick();
        assert_eq!([table.own(0).gold, table.own(1).gold], [10, 0]);
    }
}

#[tokio::test(start_paused = true)]
async fn all_that_a_client_sent_runs_before_its_link_is_lost() {
    let plaza = Plaza::new();
    let player = plaza.player().await;
    for value in 1..=3 {
        player.own().call(player::cell::Sell { arg0: value });
        player.server.send::<routes::SquareNote>(&Number { value }).unwrap();
    }
    player.own().call(player::cell::Sell { arg0: 4 });
    player.server.disconnect("done");
    plaza.play(&mut [], 6).await;
    assert_eq!(plaza.game.log.take(), ["note 1", "note 2", "note 3", "link lost with 10"]);
    assert_eq!(plaza.state().world.all::<Player>().count(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_client_that_goes_before_its_first_tick_still_loses_its_link() {
    let plaza = Plaza::new();
    let guest = plaza.guest().await;
    guest.call::<routes::SquareLogin>(&Number::default()).await.unwrap();
    drop(guest);
    plaza.play(&mut [], 2).await;
    assert_eq!(plaza.game.log.take(), ["link lost with 0"]);
}

#[test]
fn an_entity_whose_client_is_given_another_loses_its_link() {
    let mut table = Table::new(Default::default());
    let earlier = table.join(0.0);
    let later = table.world.create(Player::default());
    assert!(table.world.give(later, ClientId(0)));
    assert_eq!(table.log.take(), ["link lost with 0"]);
    table.tick();
    assert!(table.world.get(earlier).is_none() && table.own(0).id() == later.id());
}

#[tokio::test(start_paused = true)]
async fn a_hung_send_withholds_no_disconnect() {
    for behind_it in [0, 600] {
        let mut plaza = Plaza::new();
        let log = plaza.game.log.clone();
        plaza.server = plaza.server.clone().on_disconnect(move |_, _| log.push("disconnected"));
        let player = plaza.player().await;
        for _ in 0..=behind_it {
            player.server.send::<routes::SquareNote>(&Number { value: HANG }).unwrap();
        }
        drop(player);
        plaza.play(&mut [], 20 * 40).await;
        assert_eq!(plaza.game.log.take(), ["disconnected", "link lost with 0"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_script_hears_of_a_disconnect_before_the_shutdown_ends() {
    let log = Log::default();
    let (server, _) = time::scripted(&log);
    let peer = time::join(&server).await;
    peer.call::<routes::SquareLogin>(&Number::default()).await.unwrap();
    server.shutdown(Duration::from_secs(5)).await;
    assert_eq!(log.take(), ["ann: SHUTTING_DOWN: the server is shutting down"]);
}

#[tokio::test(start_paused = true)]
async fn replicas_leave_with_their_connection() {
    let plaza = Plaza::new();
    let mut first = plaza.player().await;
    let _second = plaza.player().await;
    plaza.play(&mut [&mut first], 1).await;
    plaza.state().peers[0].disconnect("kicked");
    first.server.closed().await;
    first.exchange();
    assert_eq!(first.log.take(), ["2 left", "1 left"]);
    assert_eq!(first.replicas.ids().count(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_long_tail_of_calls_and_sends_runs_before_the_link_is_lost() {
    let plaza = Plaza::new();
    let player = plaza.player().await;
    // Each send waits for a tick, so they take 15 s.
    for value in 0..300 {
        player.own().call(player::base::Earn { arg0: 1 });
        player.server.send::<routes::SquareNote>(&Number { value }).unwrap();
    }
    drop(player);
    plaza.play(&mut [], 400).await;
    let log = plaza.game.log.take();
    assert_eq!(log.len(), 301);
    assert_eq!(log[300], "link lost with 300");
}

#[tokio::test(start_paused = true)]
async fn a_client_that_leaves_waits_for_a_server_that_paces_it() {
    let plaza = Plaza::with(|settings| settings.max_requests_per_second = 100);
    let player = plaza.player().await;
    plaza.keep_ticking();
    for _ in 0..1000 {
        player.own().call(player::cell::Paint { arg0: vec![1; 200] });
    }
    player.server.disconnect("done");
    player.server.closed().await;
    sleep(Duration::from_secs(20)).await;
    assert_eq!(plaza.game.log.take().len(), 1001);
}

#[tokio::test(start_paused = true)]
async fn a_client_that_is_kicked_gets_the_calls_that_were_made_before() {
    let plaza = Plaza::new();
    let mut player = plaza.player().await;
    {
        let state = plaza.state();
        let peer = &state.peers[0];
        let said = player::client::OnSaid { arg0: b"bye".into() };
        state.world.own_client_of(state.player_of(peer)).call(said);
        peer.disconnect("kicked");
        assert!(!peer.is_connected());
    }
    plaza.play(&mut [&mut player], 2).await;
    assert_eq!(player.log.take(), ["said 3", "1 left"]);
    assert_eq!(player.server.closed().await.to_string(), "CLOSED: kicked");
}

#[tokio::test(start_paused = true)]
async fn a_new_connection_loses_no_update_to_exchanges_with_the_old_one() {
    let plaza = Plaza::new();
    let mut player = plaza.player().await;
    player.server.disconnect("moving");
    let client = Client::new(handlers::contract(), player.uplink.router());
    let new = client.connect(plaza.pipe()).await.unwrap();
    new.call::<routes::SquareLogin>(&Number::default()).await.unwrap();
    plaza.play(&mut [&mut player], 5).await;
    player.server = new;
    player.exchange();
    assert_eq!(player.own().id().0, 2);
}

#[test]
fn a_pawn_obeys_nobody_else_once_its_player_has_gone() {
    let mut table = Table::new(Default::default());
    table.join(0.0);
    let pawn = table.world.create(Chest::default());
    table.world.enter_space(pawn, SPACE);
    table.world.connect(ClientId(9), SCHEMA.client_hash());
    table.world.give(pawn, ClientId(9));
    table.world.disconnect(ClientId(9));
    table.tick();
    let loot = |table: &mut Table| {
        table.clients[0].get::<Chest>(pawn.id()).unwrap().call(chest::cell::Loot { arg0: 1 });
        table.tick()
    };
    assert_eq!(loot(&mut table), [Err(entity::Refusal::NotOwner)]);
    table.world.take_back(pawn);
    assert_eq!(loot(&mut table), [Ok(())]);
}

#[test]
fn an_entity_that_is_given_back_within_a_method_keeps_its_link() {
    struct Peek(Ref<Player>);

    impl player::BaseBehaviour for Peek {
        fn link_lost(&mut self, this: &mut player::Base<'_>) {
            this.destroy();
        }

        fn earn(&mut self, this: &mut player::Base<'_>, _: player::base::Earn) {
            let own = this.world().owned_by(ClientId(0)).unwrap();
            let own = this.world().find::<Player>(own).unwrap();
            this.world_mut().give(self.0, ClientId(0));
            this.world_mut().give(own, ClientId(0));
        }
    }

    let mut table = Table::new(Default::default());
    let other = table.world.create(Player::default());
    table.world.base_behaviour::<Player>(move || Box::new(Peek(other)));
    let player = table.join(0.0);
    table.world.base_of(player).call(player::base::Earn { arg0: 0 });
    table.tick();
    assert_eq!(table.own(0).id(), player.id());
}
