//! The TypeScript client against real servers, over WebSocket.

use std::time::Duration;

use tokio::net::TcpListener;
use xmldef_rt::connection::Contract;
use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::entity::{ClientId, Gateway, Pose, SpaceId, World};
use xmldef_rt::lua::{LuaHost, Script};
use xmldef_rt::tokio::{Router, Server};
use xmldef_tests::{guild, keep, net, realm};

use super::Project;
use super::client::assert_tests_pass;
use crate::node::game;

const ARENA: &str = r#"
local M = { xmldef = { bindings = {} } }
for _, name in ipairs { "login", "whoami", "echo", "note", "count", "blob" } do
    M.xmldef.bindings["Arena." .. name] = name
end

local running = 0
local function counted()
    running = running + 1
    return setmetatable({}, { __close = function() running = running - 1 end })
end

function M.login(peer, name)
    if name.text == "cheat" then return nil, "Banned" end
    peer:authenticate(name.text)
    return {}
end
function M.whoami(peer) return { text = peer:identity() } end
function M.blob(_, size) return { data = ("x"):rep(size.value) } end
function M.echo(peer, request)
    if request.text == "running" then return { text = tostring(running) } end
    if request.text == "ask" then return assert(peer:call("Arena.echo", { text = "asked" })) end
    local _ <close> = counted()
    xmldef.sleep(1000)
    return request
end
function M.note(peer, note)
    if note.text == "kick" then peer:disconnect("kicked") else peer:send("Arena.note", note) end
end
function M.count(_, up_to, items)
    local _ <close> = counted()
    for value = 0, up_to.value - 1 do items:send({ value = value }) end
    if up_to.value == 2 then return nil, "Banned" end
end
return M
"#;

/// Runs a suite of `play.ts`. That Node exits by itself shows that a closed client leaves nothing.
fn play(suite: &str, addresses: &[String]) {
    let project = Project::new(&["bazaar", "guild", "keep", "net", "realm"]);
    let mut node = project.node("client/play.ts");
    assert_tests_pass(
        node.env("NODE_OPTIONS", "--experimental-websocket").arg(suite).args(addresses),
    );
}

async fn serve(server: Server) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(server.serve(listener));
    format!("ws://{address}")
}

/// Serves a world in which `admit` gives each client its entity, in a space of its own.
async fn serve_world(
    contract: Contract,
    mut gateway: Gateway,
    router: Router,
    mut world: World,
    admit: fn(&mut World, ClientId, SpaceId),
) -> String {
    let server = Server::for_clients(contract, router).unwrap().on_connect(gateway.admitter());
    tokio::spawn(async move {
        loop {
            for client in gateway.receive(&mut world) {
                admit(&mut world, client, SpaceId(client.0.try_into().unwrap()));
            }
            world.tick();
            gateway.send(&mut world);
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    });
    serve(server).await
}

async fn serve_guild() -> String {
    use guild::entities::avatar::{self, Avatar};
    use guild::entities::combat::{self, Combat};
    use guild::entities::{monster::Monster, unit};
    use guild::shop::{Order, Receipt, Refusal, Shortage};
    use guild::world::Blow;

    struct Rules;

    impl avatar::BaseBehaviour for Rules {
        fn buy(&mut self, this: &mut avatar::Base<'_>, order: Order) -> Result<Receipt, Refusal> {
            this.set_gold(this.gold.checked_sub(10).ok_or(Refusal::TooPoor)?);
            this.edit_bag().insert(order.name, order.item);
            Ok(Receipt { price: 10 })
        }

        fn sell(&mut self, _: &mut avatar::Base<'_>, _: Order) -> Receipt {
            Receipt::default()
        }

        fn pay(
            &mut self,
            _: &mut avatar::Base<'_>,
            _: avatar::base::Pay,
        ) -> Result<Receipt, Shortage> {
            Ok(Receipt::default())
        }
    }

    impl avatar::CellBehaviour for Rules {
        fn greet(&mut self, _: &mut avatar::Cell<'_>, _: unit::cell::Greet) {}

        fn say(&mut self, this: &mut avatar::Cell<'_>, say: avatar::cell::Say) {
            this.own_client().call(avatar::client::OnSaid { text: say.text });
        }
    }

    impl combat::CellBehaviour for Rules {
        fn strike(&mut self, _: &mut combat::Cell<'_>, strike: combat::cell::Strike) -> Blow {
            Blow { damage: strike.target.number() }
        }
    }

    let mut world = World::new(&guild::entities::SCHEMA);
    world.base_behaviour::<Avatar>(|| Box::new(Rules));
    world.cell_behaviour::<Avatar>(|| Box::new(Rules));
    world.cell_behaviour::<Combat>(|| Box::new(Rules));
    let gateway = Gateway::new();
    let router = gateway.router().on_send(guild::routes::ShopReport, |_, _| async {});
    serve_world(guild::handlers::contract(), gateway, router, world, |world, client, space| {
        let mut values = Avatar::default();
        values.base.gold = 15;
        let avatar = world.create(values);
        world.enter_space(avatar, space);
        world.give(avatar, client);
        let monster = world.create(Monster::default());
        world.enter_space(monster, space);
    })
    .await
}

async fn serve_realm() -> String {
    use realm::entities::avatar::{self, Avatar};

    struct Rules;

    impl avatar::CellBehaviour for Rules {
        fn say(&mut self, this: &mut avatar::Cell<'_>, say: avatar::cell::Say) {
            this.set_hp(this.hp - 1);
            this.all_clients().call(avatar::client::OnSaid { arg0: say.arg0 });
        }

        fn die(&mut self, _: &mut avatar::Cell<'_>, _: avatar::cell::Die) {}
    }

    let mut world = World::new(&realm::entities::SCHEMA);
    world.cell_behaviour::<Avatar>(|| Box::new(Rules));
    let gateway = Gateway::new();
    let router = gateway.router();
    serve_world(realm::handlers::contract(), gateway, router, world, |world, client, space| {
        let avatar = world.create(Avatar { pose: Pose::at([1.0, 0.0, -2.5]), ..Avatar::default() });
        world.enter_space(avatar, space);
        world.give(avatar, client);
    })
    .await
}

async fn serve_keep() -> String {
    use keep::entities::guard::{self, Guard};

    struct Rules;

    impl guard::CellBehaviour for Rules {
        fn greet(&mut self, _: &mut guard::Cell<'_>, _: guard::cell::Greet) {}

        fn arm(&mut self, this: &mut guard::Cell<'_>, arm: guard::cell::Arm) {
            this.set_hand(arm.weapon);
        }
    }

    let mut world = World::new(&keep::entities::SCHEMA);
    world.cell_behaviour::<Guard>(|| Box::new(Rules));
    let gateway = Gateway::new();
    let router = gateway.router();
    serve_world(keep::handlers::contract(), gateway, router, world, |world, client, space| {
        let guard = world.create(Guard::default());
        world.enter_space(guard, space);
        world.give(guard, client);
    })
    .await
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Node, and the tools named by XMLDEF_NODE_MODULES"]
async fn it_calls_and_is_called() {
    let host = LuaHost::new(&DescriptorRegistry::from_bytes(net::DESCRIPTOR).unwrap()).unwrap();
    let router = host.start(&Script::text("arena.lua", ARENA), Router::new()).unwrap().router();
    let server = Server::for_clients(net::handlers::contract(), router).unwrap();
    play("routes", &[serve(server).await]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Node, and the tools named by XMLDEF_NODE_MODULES"]
async fn it_plays_entities_of_each_dialect() {
    play("entities", &[serve_guild().await, serve_realm().await, serve_keep().await]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Node, and the tools named by XMLDEF_NODE_MODULES"]
async fn it_resumes_a_node_s_session_unless_it_was_replaced_or_refused() {
    let node = game::real_node("sqlite::memory:", &game::Log::default()).await;
    game::add(&node, "Ann", 5).await.unwrap();
    let address = node.listen(&game::server(&node), "127.0.0.1:0").await.unwrap();
    play("sessions", &[format!("ws://{address}")]);
}
