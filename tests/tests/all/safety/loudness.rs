//! A client that makes the server send much, and clients that read slowly.

use xmldef_rt::entity::Refusal;
use xmldef_tests::plaza::entities::chest::{self, Chest};

use super::*;

#[test]
fn large_echoes_throttle_their_sender_drop_nobody_and_leave_no_buffers() {
    let (most, kept) = heap_of(async {
        let plaza = Plaza::new();
        let mut loud = plaza.player().await;
        let mut near = plaza.player().await;
        let mut other = plaza.player().await;
        let mut slow = plaza.player_over(plaza.slow_pipe(200_000), Settings::default()).await;
        let visitors = &mut [&mut loud, &mut near, &mut other, &mut slow];
        plaza.play(visitors, 1).await;
        for _ in 0..10 {
            visitors[0].own().call(player::cell::Say { arg0: vec![1; MEGABYTE] });
        }
        for step in 1..=20 {
            visitors[1].own().call(player::cell::Step { arg0: step });
            plaza.play(visitors, 1).await;
            assert_eq!(
                visitors[2].replicas.get::<Player>(visitors[1].own().id()).unwrap().steps,
                step
            );
        }
        assert!(visitors[1].count("said 1000000") <= 2);
        let outcomes =
            |all: &[&mut Visitor]| all[3].count("said 1000000") + all[0].count("cell.say Busy");
        plaza.play_until(visitors, |all| outcomes(all) == 10).await;
        assert!(visitors.iter().all(|visitor| visitor.server.is_connected()));
        assert_eq!(plaza.server.memory(), 0);
        (plaza, loud, near, other, slow)
    });
    assert!(most < 32 << 20 && kept < 2 << 20, "{most} {kept}");
}

#[tokio::test(start_paused = true)]
async fn a_routes_broadcast_throttles_its_sender_and_drops_nobody() {
    let plaza = Plaza::new();
    let loud = plaza.player().await;
    let mut near = plaza.player().await;
    let mut slow = plaza.player_over(plaza.slow_pipe(400_000), Settings::default()).await;
    let server = loud.server.clone();
    tokio::spawn(async move {
        for _ in 0..10 {
            while server.send::<routes::SquareShout>(&Blob { data: vec![1; MEGABYTE] }).is_err() {
                sleep(TICK).await;
            }
        }
    });
    let visitors = &mut [&mut near, &mut slow];
    plaza.play(visitors, 10).await;
    assert!(visitors[0].count("news of 1000000") <= 2);
    plaza
        .play_until(visitors, |all| all[1].count("news of 1000000") + loud.count("6 BUSY") == 10)
        .await;
    assert!(visitors.iter().all(|visitor| visitor.server.is_connected()));
}

#[test]
fn a_large_call_is_kept_once_for_all_its_viewers() {
    let (most, _) = heap_of(async {
        let plaza = Plaza::new();
        let mut loud = plaza.player().await;
        let mut readers = Vec::new();
        for _ in 0..50 {
            let mut reader = plaza.bare_client().await;
            reader
                .session
                .call(routes::SQUARE_LOGIN, b"", None, std::time::Instant::now())
                .unwrap();
            reader.write().await;
            readers.push(reader);
        }
        plaza.play(&mut [&mut loud], 2).await;
        loud.own().call(player::cell::Say { arg0: vec![1; MEGABYTE] });
        loud.server.send::<routes::SquareShout>(&Blob { data: vec![1; MEGABYTE] }).unwrap();
        plaza.play(&mut [&mut loud], 2).await;
        assert_eq!([loud.count("said 1000000"), loud.count("news of 1000000")], [1, 1]);
    });
    assert!(most < 24 << 20, "{most}");
}

#[test]
fn a_large_property_is_charged_to_whoever_set_it() {
    let mut table = Table::new(Default::default());
    for _ in 0..10 {
        table.join(0.0);
    }
    table.tick();
    let mut random = fastrand::Rng::with_seed(1);
    let outcomes = [(); 3].map(|()| {
        table
            .own(0)
            .call(player::cell::Paint { arg0: (0..400_000).map(|_| random.u8(..)).collect() });
        table.own(1).call(player::cell::Step { arg0: 1 });
        table.tick()
    });
    assert_eq!(
        outcomes,
        [[Ok(()), Ok(())], [Err(Refusal::Busy), Ok(())], [Err(Refusal::Busy), Ok(())]]
    );
}

#[test]
fn calls_larger_than_the_budget_starve_no_update() {
    let mut table = Table::new(Default::default());
    let players = [(); 10].map(|()| table.join(0.0));
    for step in 1..=5 {
        table
            .world
            .all_clients_of(players[0])
            .call(player::client::OnSaid { arg0: vec![1; 66_000] });
        for player in players {
            table.world.cell(player).unwrap().set_steps(step);
        }
        table.tick();
        assert_eq!(
            Vec::from_iter(table.clients[9].all::<Player>().map(|player| player.steps)),
            [step; 10]
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_reader_gets_a_large_property_and_then_the_latest_state() {
    let plaza = Plaza::new();
    let mut slow = plaza.player_over(plaza.slow_pipe(150_000), Settings::default()).await;
    let player = plaza.state().world.find::<Player>(slow.own().id()).unwrap();
    plaza.state().world.cell(player).unwrap().set_banner(vec![0; 10 * MEGABYTE]);
    for paint in 1..=20 {
        plaza.play(&mut [&mut slow], 1).await;
        plaza.state().world.cell(player).unwrap().set_banner(vec![paint; MEGABYTE]);
    }
    assert!(plaza.server.memory() < 11 * MEGABYTE);
    let ticks =
        plaza.play_until(&mut [&mut slow], |all| all[0].own().banner.first() == Some(&20)).await;
    assert!(ticks > 20 * 60, "it was silent for longer than three heartbeats");
    assert!(slow.server.is_connected());
}

#[tokio::test(start_paused = true)]
async fn pipelined_large_answers_all_arrive() {
    let plaza = Plaza::new();
    let client = Client::new(handlers::contract(), Router::new());
    let guest = client.connect(plaza.slow_pipe(MEGABYTE)).await.unwrap();
    let calls = [(); 250].map(|()| guest.call::<routes::SquareFetch>(&Number { value: 100_000 }));
    for call in calls {
        assert_eq!(call.await.unwrap().data.len(), 100_000);
        assert!(plaza.server.memory() < 3 << 20);
    }
}

#[tokio::test(start_paused = true)]
async fn a_snapshot_is_cut_to_the_clients_frames() {
    let plaza = Plaza::new();
    let mut values = Player::default();
    values.cell.banner = vec![1; 100_000];
    let statue = plaza.state().world.create(values);
    plaza.state().world.enter_space(statue, SPACE);
    let mut settings = Settings::default();
    settings.max_frame_bytes = 100;
    let mut small = plaza.player_over(plaza.pipe(), settings).await;
    plaza.play(&mut [&mut small], 2).await;
    assert_eq!(small.replicas.get::<Player>(statue).unwrap().banner.len(), 100_000);
}

#[tokio::test(start_paused = true)]
async fn a_reader_that_falls_too_far_behind_is_dropped() {
    let plaza = Plaza::new();
    let mut trickling = plaza.player_over(plaza.slow_pipe(10_000), Settings::default()).await;
    let player = plaza.state().world.find::<Player>(trickling.own().id()).unwrap();
    plaza.state().world.cell(player).unwrap().set_banner(vec![0; 10 * MEGABYTE]);
    let ticks =
        plaza.play_until(&mut [&mut trickling], |_| plaza.server.stats().slow_readers == 1).await;
    assert_eq!(ticks / 20, 120);
}

fn crowd_of_ten() -> (Table, Ref<Player>) {
    let mut table = Table::new(Default::default());
    let first = table.join(0.0);
    for _ in 1..10 {
        table.join(0.0);
    }
    table.tick();
    (table, first)
}

#[test]
fn a_small_write_does_not_pay_for_anothers_large_one_to_the_same_entity() {
    struct Trap(Ref<Player>);

    impl chest::CellBehaviour for Trap {
        fn loot(&mut self, this: &mut chest::Cell<'_>, _: chest::cell::Loot) {
            this.world_mut().cell(self.0).unwrap().set_steps(1);
        }
    }

    let (mut table, first) = crowd_of_ten();
    table.world.cell_behaviour::<Chest>(move || Box::new(Trap(first)));
    let trap = table.world.create(Chest::default());
    table.world.enter_space(trap, SPACE);
    table.tick();
    table.own(0).call(player::cell::Paint { arg0: vec![1; 400_000] });
    table.clients[1].get::<Chest>(trap.id()).unwrap().call(chest::cell::Loot { arg0: 0 });
    assert_eq!(table.tick(), [Ok(()), Ok(())]);
    for client in 0..2 {
        table.own(client).call(player::base::Earn { arg0: 1 });
    }
    assert_eq!(table.tick(), [Err(Refusal::Busy), Ok(())]);
}

#[test]
fn a_player_pays_for_carrying_a_large_entity_in_and_out_of_view() {
    let (mut table, first) = crowd_of_ten();
    table.world.cell(first).unwrap().set_banner(vec![1; 400_000]);
    for x in [0.0, 1000.0, 0.0] {
        table.world.cell(first).unwrap().move_to([x, 0.0, 0.0]);
        table.tick();
    }
    for client in 0..2 {
        table.own(client).call(player::base::Earn { arg0: 1 });
    }
    assert_eq!(table.tick(), [Err(Refusal::Busy), Ok(())]);
}
