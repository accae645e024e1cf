//! The C# client against a real server of entities that are declared in modules.

use std::time::Duration;

use serde_json::json;
use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use xmldef_rt::entity::{ClientId, Gateway, Ref, SpaceId, World};
use xmldef_rt::tokio::Server;
use xmldef_tests::guild::entities::avatar::{self, Avatar, base};
use xmldef_tests::guild::entities::combat::{self, Combat};
use xmldef_tests::guild::entities::exhibit::Exhibit;
use xmldef_tests::guild::entities::{SCHEMA, unit};
use xmldef_tests::guild::shop::{Order, Receipt, Refusal, Shortage};
use xmldef_tests::guild::world::Blow;
use xmldef_tests::guild::{DESCRIPTOR, handlers, routes};

use super::assert_checks_pass;
use crate::connection::loopback;

struct Rules;

impl avatar::BaseBehaviour for Rules {
    fn buy(&mut self, this: &mut avatar::Base<'_>, order: Order) -> Result<Receipt, Refusal> {
        this.set_gold(this.gold.checked_sub(10).ok_or(Refusal::TooPoor)?);
        this.edit_bag().insert(order.name, order.item);
        Ok(Receipt { price: 10 })
    }

    /// The client gets an exhibit in place of its avatar, and so a Reset.
    fn sell(&mut self, this: &mut avatar::Base<'_>, order: Order) -> Receipt {
        assert_eq!(order.name, "soul", "on purpose");
        let client = this.caller().unwrap();
        let exhibit = exhibit(this.world_mut(), client);
        this.world_mut().give(exhibit, client);
        Receipt { price: 99 }
    }

    fn pay(&mut self, _: &mut avatar::Base<'_>, pay: base::Pay) -> Result<Receipt, Shortage> {
        Err(Shortage { missing: pay.amount })
    }
}

impl avatar::CellBehaviour for Rules {
    fn greet(&mut self, this: &mut avatar::Cell<'_>, greet: unit::cell::Greet) {
        this.own_client().call(avatar::client::OnSaid { text: format!("{:?}", greet.how) });
    }

    fn say(&mut self, this: &mut avatar::Cell<'_>, say: avatar::cell::Say) {
        this.own_client().call(avatar::client::OnSaid { text: say.text });
    }
}

impl combat::CellBehaviour for Rules {
    fn strike(&mut self, _: &mut combat::Cell<'_>, strike: combat::cell::Strike) -> Blow {
        Blow { damage: strike.target.number() }
    }
}

/// Each client has a space of its own.
fn space(client: ClientId) -> SpaceId {
    SpaceId(client.0.try_into().unwrap())
}

/// Has the values that `GuildChecks.cs` expects.
fn exhibit(world: &mut World, client: ClientId) -> Ref<Exhibit> {
    let properties = json!({
        "aBool": true, "aInt8": -8, "aInt16": -16, "aInt32": -32, "aInt64": i64::MIN,
        "aUint8": 255, "aUint16": 65535, "aUint32": u32::MAX, "aUint64": u64::MAX,
        "aSint32": -3, "aSint64": -6, "aFixed32": 3, "aFixed64": 6, "aSfixed32": -4, "aSfixed64": -7,
        "aFloat": 1.5, "aDouble": -2.5, "aString": "勇", "aBytes": "AP8=",
        "isOpen": false, "rarity": "Common", "wing": "West", "maybe": 0, "maybeTags": [],
        "tree": { "next": { "seeds": -1 } }, "trees": [{ "label": "" }], "tags": ["a"],
        "numbers": [-1, 1], "grid": [[], [0.5]], "wings": ["West"],
        "byNumber": { "-1": "AQ==" }, "byFlag": { "true": ["t"] }, "byRarity": { "Epic": {} },
        "donor": 1_i64 << 40, "keeper": 7,
    });
    let codec = XmldefBodyCodec::new(&DescriptorRegistry::from_bytes(DESCRIPTOR).unwrap());
    let mut values = SCHEMA.new_values("Exhibit").unwrap();
    for (name, json) in properties.as_object().unwrap() {
        let value = codec.member_type(&format!("Exhibit.{name}")).unwrap().read_json(json).unwrap();
        let property = values.entity_type().property(name).unwrap();
        values.set(property, &value.encode_to_vec()).unwrap();
    }
    let id = world.spawn(values).unwrap();
    let exhibit = world.find(id).unwrap();
    world.enter_space(exhibit, space(client));
    exhibit
}

async fn run(mut gateway: Gateway) {
    let mut world = World::new(&SCHEMA);
    world.base_behaviour::<Avatar>(|| Box::new(Rules));
    world.cell_behaviour::<Avatar>(|| Box::new(Rules));
    world.cell_behaviour::<Combat>(|| Box::new(Rules));
    loop {
        for client in gateway.receive(&mut world) {
            let mut values = Avatar::default();
            values.base.gold = 15;
            let avatar = world.create(values);
            world.enter_space(avatar, space(client));
            world.give(avatar, client);
            exhibit(&mut world, client);
        }
        world.tick();
        gateway.send(&mut world);
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO"]
async fn it_awaits_answers_and_holds_every_type() {
    let gateway = Gateway::new();
    let router = gateway.router().on_send(routes::ShopReport, |_, _| async {});
    let server = Server::for_clients(handlers::contract(), router).unwrap();
    let (listener, address) = loopback().await;
    tokio::spawn(server.on_connect(gateway.admitter()).serve_tcp(listener));
    tokio::spawn(run(gateway));
    assert_checks_pass(&["guild", &address.port().to_string()]);
}
