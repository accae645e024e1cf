//! Lua rules whose entities are on other nodes.

use std::time::Duration;

use super::harbour::{Avatar, Harbour, Player, avatar, routes, text};
use super::races::{borrow_and_keep, set_route_cut};

/// Ann is on node 0, and Bob on node 1. Node 0 keeps his handle in `xmldef.state.bob`.
async fn apart() -> (Harbour, Player, Player) {
    let mut harbour = Harbour::start().await;
    let ann = harbour.log_in(2, "ann").await;
    let mut bob = harbour.log_in(2, "bob").await;
    let keep = "self.heard = { 1 }; xmldef.state.bob = self; xmldef.state.heard = self.heard; return self.gold";
    assert_eq!(harbour.run(&mut bob, keep).await, "100");
    harbour.travel(&mut bob, "south").await;
    (harbour, ann, bob)
}

#[tokio::test]
async fn a_handle_calls_an_entity_of_another_node_and_has_no_properties() {
    let (mut harbour, mut ann, mut bob) = apart().await;
    let id = ann.client.me::<Avatar>().id().0;
    let with_ann =
        |code: &str| format!("local ann = xmldef.entity_anywhere('Avatar', {id}); {code}");
    assert_eq!(harbour.run(&mut bob, &with_ann("return ann:is_here()")).await, "false");
    let calls = "ann.base:hear{ number = 4 }; ann.own_client:onBell{}; return ann.base:run{ text = 'return self.heard[1]' }.text";
    assert_eq!(harbour.run(&mut bob, &with_ann(calls)).await, "4");
    assert_eq!(
        harbour.run(&mut bob, &with_ann("return ann.combat.base:heal().number")).await,
        "11"
    );
    for code in ["return ann.gold", "ann.gold = 1", "ann.heard = {}", "ann:destroy()"] {
        let fault = harbour.run(&mut bob, &with_ann(code)).await;
        assert!(fault.contains("is not on this node"), "{fault}");
    }
    assert_eq!(
        harbour.run(&mut ann, &with_ann("return ann == self and ann:is_here()")).await,
        "true"
    );
    assert_eq!(
        harbour.run(&mut ann, "return xmldef.entity_anywhere('Bank', self.id)").await,
        "nil"
    );

    let count = "return xmldef.singleton('Bank').base:count().number";
    assert_eq!(harbour.run(&mut ann, count).await, "1");
    assert_eq!(harbour.run(&mut bob, count).await, "2");
    let fault = harbour.handle(&bob, &format!("return xmldef.turn(function() {count} end)")).await;
    assert!(fault.contains("cannot wait"), "{fault}");
}

#[tokio::test]
async fn a_kept_handle_follows_its_entity_away_and_back() {
    let (mut harbour, mut ann, mut bob) = apart().await;
    let earn =
        "return xmldef.state.bob.base:run{ text = 'self.gold = 150; return self.gold' }.text";
    assert_eq!(harbour.run(&mut ann, earn).await, "150");
    let fault = harbour.run(&mut ann, "xmldef.state.heard[1] = 2").await;
    assert!(fault.contains("is not on this node"), "{fault}");

    harbour.travel(&mut bob, "north").await;
    assert_eq!(harbour.run(&mut ann, "return xmldef.state.bob.gold").await, "150");
    assert_eq!(
        harbour.run(&mut bob, "self.gold = 160; return xmldef.state.bob == self").await,
        "true"
    );
    assert_eq!(harbour.run(&mut ann, "return xmldef.state.bob.gold").await, "160");
    let fault = harbour.run(&mut ann, "xmldef.state.heard[1] = 2").await;
    assert!(fault.contains("read it again"), "{fault}");
}

#[tokio::test]
async fn a_checkout_borrows_an_entity_and_calls_to_it_wait_meanwhile() {
    let (mut harbour, mut ann, mut bob) = apart().await;
    let _dan = harbour.log_in(2, "dan").await;
    let mut cat = harbour.log_in(2, "cat").await;
    harbour.travel(&mut cat, "south").await;
    let pay = "for _ = 1, 5 do
            local bob = xmldef.checkout('Avatar', { name = 'bob' })
            self.gold, bob.gold = self.gold - 1, bob.gold + 1
        end
        return xmldef.state.bob.base:run{ text = 'return self.name' }.text";
    let id = bob.client.me::<Avatar>().id().0;
    let heal = format!(
        "local hp
        for _ = 1, 20 do
            hp = xmldef.entity({id}).combat.base:heal().number
            xmldef.checkout('Avatar', {{ name = 'dan' }})
        end
        return hp"
    );
    let paying = ann.client.ask::<Avatar, _>(avatar::base::Run(text(pay)));
    let healing = cat.client.ask::<Avatar, _>(avatar::base::Run(text(&heal)));
    let (paid, healed) = harbour.cluster.until(async { tokio::join!(paying, healing) }).await;
    assert_eq!(paid.unwrap(), text("bob"));
    assert_eq!(healed.unwrap(), text("30"));
    assert_eq!(harbour.run(&mut bob, "return self.gold, self.combat.hp").await, "105 30");
    assert_eq!(harbour.handle(&ann, "return #xmldef.peers()").await, "2");
}

#[tokio::test]
async fn a_method_that_waits_does_not_go_on_while_its_entity_is_lent() {
    for wait in ["xmldef.sleep(1)", "dan.base:run{ text = 'xmldef.sleep(1)' }"] {
        let mut harbour = Harbour::start().await;
        let mut ann = harbour.log_in(2, "ann").await;
        let _dan = harbour.log_in(2, "dan").await;
        let code = format!(
            "local dan = xmldef.checkout('Avatar', {{ name = 'dan' }})
            self.gold = self.gold - 10
            {wait}
            self.gold = self.gold + 10
            return self.gold"
        );
        let mut asking = Box::pin(ann.client.ask::<Avatar, _>(avatar::base::Run(text(&code))));
        let cluster = &mut harbour.cluster;
        let lend_for_a_while = async {
            cluster.advance(Duration::from_millis(500)).await;
            borrow_and_keep::<Avatar>(cluster, avatar::Property::Name("ann".into())).await;
            cluster.advance(Duration::from_secs(1)).await;
            set_route_cut(cluster, 1, 0, false);
        };
        tokio::select! {
            answer = &mut asking => panic!("{answer:?}"),
            () = lend_for_a_while => {}
        }
        assert_eq!(harbour.cluster.until(asking).await.unwrap(), text("100"), "{wait}");
    }
}

#[tokio::test]
async fn an_ask_of_a_node_that_dies_has_an_unknown_outcome() {
    let (mut harbour, mut ann, _bob) = apart().await;
    let ask = "return xmldef.state.bob.base:run{ text = 'xmldef.sleep(100)' }";
    let mut asking = Box::pin(ann.client.ask::<Avatar, _>(avatar::base::Run(text(ask))));
    tokio::select! {
        answer = &mut asking => panic!("{answer:?}"),
        () = harbour.cluster.advance(Duration::from_secs(1)) => {}
    }
    harbour.cluster.crash(1).await;
    assert_eq!(harbour.cluster.until(asking).await.unwrap(), text("nil OutcomeUnknown"));
}

#[tokio::test]
async fn a_move_waits_for_a_method_that_waits_but_not_for_ever() {
    let mut harbour = Harbour::start().await;
    let mut ann = harbour.log_in(2, "ann").await;
    let sleep = |isle: &str, seconds: u32| {
        format!(
            "self:enter_space(xmldef.find_space('{isle}')); xmldef.sleep({seconds}); self.gold = {seconds}; return 'done'"
        )
    };
    assert_eq!(harbour.run(&mut ann, &sleep("south", 2)).await, "done");
    harbour.sync(&mut ann).await;
    assert_eq!(harbour.node_of(&ann).await, Some(1));

    let late = format!(
        "local _, fault = pcall(function() {} end); xmldef.broadcast_to_all('News.flash', {{ text = tostring(fault) }})",
        sleep("north", 7)
    );
    let ask = ann.client.ask::<Avatar, _>(avatar::base::Run(text(&late)));
    // Whatever its client is told, it is not left waiting.
    let _ = harbour.cluster.until(ask).await;
    harbour.cluster.advance(Duration::from_secs(3)).await;
    harbour.sync(&mut ann).await;
    assert_eq!(harbour.node_of(&ann).await, Some(0));
    assert!(ann.news()[0].contains("is not on this node"), "{:?}", ann.news());
    assert_eq!(ann.client.me::<Avatar>().gold, 2);
}

#[tokio::test]
async fn a_declared_space_is_filled_anew_when_its_node_dies() {
    let (mut harbour, _ann, mut bob) = apart().await;
    harbour.cluster.crash(1).await;
    harbour.cluster.advance(Duration::from_secs(4)).await;
    harbour.sync(&mut bob).await;
    assert_eq!(bob.crabs(), ["south"]);
    let call = bob
        .peer()
        .call::<routes::ScriptRun>(&text("return xmldef.send_to_server('Admin.note', {})"));
    assert_eq!(harbour.cluster.until(call).await.unwrap(), text("true"));
}
