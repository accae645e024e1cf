//! Durable methods in Lua.

use xmldef_rt::tokio::Router;

use super::game::post::Text;
use super::game::{handlers, routes};
use super::*;

const PLAYER: &str = r#"
    local Player = {}
    function Player:send(send)
        if send.parcel.padding == "later" then
            xmldef.sleep(1)
        end
        self.gold = self.gold - send.parcel.gold
        xmldef.base_of_row("Player", send.to):pay(send.parcel)
    end
    function Player:pay(parcel)
        self.gold = self.gold + parcel.gold
        if parcel.serial == 1 then
            return nil, { why = "no thanks" }
        elseif parcel.serial == 2 then
            error("the receiver's script has a bug")
        end
    end
    function Player:trip() end
    function Player:call_failed(failed)
        self.gold = self.gold + (failed.arguments.gold or failed.arguments.coins)
        local why = failed.error and failed.error.why or "-"
        self.heard = self.heard .. ("%s %s %s %s;"):format(failed.type, failed.method, failed.row, why)
    end
    return Player
"#;

const POUCH: &str = r#"
    return { fill = function(self, fill)
        assert(fill.coins < 100, "it is full")
        self.coins = self.coins + fill.coins
    end }
"#;

const HANDLERS: &str = r#"
    return { xmldef = { bindings = { ["Script.run"] = "run" } }, run = function()
        local gone = xmldef.checkout("Player", { name = "Bob" }, function(bob)
            bob:destroy()
            return bob
        end)
        xmldef.checkout("Player", { name = "Ann" }, function(ann)
            ann.gold = ann.gold - 115
            ann.pouch.base:fill{ coins = 5 }
            ann.pouch.base:fill{ coins = 100 }
            gone.base:pay{ gold = 10 }
        end)
        return {}
    end }
"#;

fn scripted() -> NodeBuilder {
    let files = [
        ("base/Player.lua", PLAYER),
        ("base/components/Pouch.lua", POUCH),
        ("handlers.lua", HANDLERS),
    ];
    Node::builder(World::new(&SCHEMA), game::DESCRIPTOR).scripts(scripts(&files))
}

#[tokio::test]
async fn a_script_is_paid_refuses_and_refunds_alike_online_and_offline() {
    for is_online in [true, false] {
        for padding in ["", "later"] {
            let (mut node, ann, bob) = start_with(scripted()).await;
            if !is_online {
                put_away(&mut node, bob).await;
            }
            node.play(move |world| {
                for serial in 0..3 {
                    let parcel =
                        Parcel { padding: padding.into(), ..parcel(10, serial, Trick::None) };
                    post(world, ann, bob, parcel);
                }
            })
            .await;
            node.advance(2 * SECOND).await;
            let sender = values(&mut node, ann).await.base;
            assert_eq!(sender.heard, "Player pay 2 no thanks;Player pay 2 -;");
            assert_eq!(sender.gold, 990);
            assert_eq!(gold(&mut node, bob).await, 1010);
        }
    }
}

#[tokio::test]
async fn a_handler_calls_a_component_and_an_entity_that_has_ended() {
    let (mut node, ann, _) = start_with(scripted()).await;
    let server = node.server(handlers::contract(), Router::new()).unwrap();
    let client = node.connect(&server).await;
    client.peer().call::<routes::ScriptRun>(&Text::default()).await.unwrap();
    let sender = values(&mut node, ann).await;
    assert_eq!(sender.base.heard, "Player fill 1 -;Player pay nil -;");
    assert_eq!(sender.base.gold, 995);
    assert_eq!(sender.pouch.base.coins, 5);
}
