//! A stored entity comes back to its space, or is placed anew.

use xmldef_rt::entity::SpaceId;
use xmldef_tests::bazaar::entities::rat::Rat;

use super::game::*;

const FAR: [f32; 3] = [500.0, 0.0, 500.0];

/// Logs Ann in, and takes her far into the space that `space` gives.
async fn travel(
    game: &mut Game,
    space: impl FnOnce(&mut World) -> SpaceId + Send + 'static,
) -> (RowRef<Trader>, TestClient) {
    let ann = game.add("Ann", 0).await;
    let client = game.login("Ann").await;
    game.with(ann, |world, ann| {
        let space = space(world);
        world.cell(ann).unwrap().move_to(FAR);
        world.enter_space(ann, space);
    })
    .await;
    game.advance(SECOND).await;
    game.log.take();
    (ann, client)
}

/// Logs Ann in, and says where she then is.
async fn whereabouts(game: &mut Game, ann: RowRef<Trader>) -> (String, [f32; 3]) {
    let _client = game.login("Ann").await;
    game.with(ann, |world, ann| {
        let space = world.space_of(ann).unwrap();
        let name = world.space_name(space).map_or(space.0.to_string(), String::from);
        (name, world.cell(ann).unwrap().pose().position)
    })
    .await
}

in_time! {
    async fn a_named_space_is_found_again_whatever_its_id() {
        let mut game = Game::start().await;
        let (ann, _client) = travel(&mut game, |world| world.create_space("forest").unwrap()).await;
        game.crash_and_restart().await;
        game.play(|world| ["swamp", "forest"].map(|name| world.create_space(name).unwrap())).await;
        assert_eq!(whereabouts(&mut game, ann).await, ("forest".into(), FAR));
        assert_eq!(game.log.take(), ["Ann created", "Ann Attached"]);
    }

    async fn a_hook_that_sets_no_pose_leaves_nobody_at_the_old_coordinates() {
        let mut game = Game::start().await;
        let (ann, _client) = travel(&mut game, |world| world.create_space("forest").unwrap()).await;
        let builder = Node::builder(world(&game.log), xmldef_tests::bazaar::DESCRIPTOR)
            .place(|world, trader: Ref<Trader>| world.enter_space(trader, SpaceId(1)));
        game.restart(builder, SECOND).await.unwrap();
        game.server = server(&game);
        assert_eq!(whereabouts(&mut game, ann).await, ("1".into(), [0.0; 3]));
    }

    async fn a_numbered_space_is_always_there() {
        let mut game = Game::start().await;
        let (ann, _client) = travel(&mut game, |_| SpaceId(77)).await;
        game.restart_after(SECOND).await;
        assert_eq!(whereabouts(&mut game, ann).await, ("77".into(), FAR));
    }

    async fn the_hook_places_an_entity_whose_space_is_gone() {
        let mut game = Game::start().await;
        let (ann, _client) = travel(&mut game, |world| world.create_space("forest").unwrap()).await;
        game.restart_after(SECOND).await;
        assert_eq!(whereabouts(&mut game, ann).await, ("town".into(), GATE));
    }

    async fn an_instance_of_a_later_run_is_another_though_it_has_the_same_id() {
        let mut game = Game::start().await;
        let cave = |world: &mut World| world.create_instance("cave").unwrap();
        let (ann, _client) = travel(&mut game, cave).await;
        let earlier = game.with(ann, |world, ann| world.space_of(ann).unwrap()).await;
        game.crash_and_restart().await;
        assert_eq!(game.play(cave).await, earlier);
        assert_eq!(whereabouts(&mut game, ann).await, ("town".into(), GATE));
    }

    async fn an_instance_takes_a_player_back_while_another_keeps_it_alive() {
        for has_company in [true, false] {
            let mut game = Game::start().await;
            let (ann, _client) = travel(&mut game, |world| world.create_instance("cave").unwrap()).await;
            let bob = game.add("Bob", 0).await;
            let _bob_client = game.login("Bob").await;
            game.with(ann, move |world, ann| {
                let cave = world.space_of(ann).unwrap();
                let rat = world.create(Rat::default());
                world.enter_space(rat, cave);
                if has_company {
                    world.enter_space(world.live(bob).unwrap(), cave);
                }
                world.end_session(ann, "bye");
            })
            .await;
            game.advance(2 * SECOND).await;
            let expected = if has_company { ("cave".into(), FAR) } else { ("town".into(), GATE) };
            assert_eq!(whereabouts(&mut game, ann).await, expected);
            let rats = game.play(|world| world.all::<Rat>().count()).await;
            assert_eq!(rats, usize::from(has_company));
        }
    }

    async fn a_player_whose_space_is_destroyed_is_placed_at_once() {
        let mut game = Game::start().await;
        let (ann, mut client) = travel(&mut game, |world| world.create_space("forest").unwrap()).await;
        game.with(ann, |world, ann| world.destroy_space(world.space_of(ann).unwrap())).await;
        assert_eq!(game.log.take(), ["Ann placed"]);
        client.sync().await;
        assert_eq!(client.space().unwrap().name(), "town");
        assert_eq!(client.me::<Trader>().pose().position, GATE);
    }

    async fn a_gift_leaves_an_offline_player_out_of_sight_and_where_she_was() {
        let mut game = Game::start().await;
        let (ann, _client) = travel(&mut game, |_| SpaceId(77)).await;
        game.restart_after(SECOND).await;
        grant(&game, "Ann", 5).await.unwrap();
        assert_eq!(game.with(ann, |world, ann| world.space_of(ann)).await, None);
        game.restart_after(SECOND).await;
        assert_eq!(whereabouts(&mut game, ann).await, ("77".into(), FAR));
    }

    async fn a_rule_returns_an_entity_that_has_no_client_to_its_space() {
        let mut game = Game::start().await;
        let (ann, _client) = travel(&mut game, |_| SpaceId(77)).await;
        game.restart_after(SECOND).await;
        let come_back = |world: &mut World, ann: Ref<Trader>| {
            world.return_to_space(ann);
            node::Result::Ok(world.space_of(ann))
        };
        assert_eq!(game.checkout_row(ann, come_back).await, Ok(Some(SpaceId(77))));
    }
}
