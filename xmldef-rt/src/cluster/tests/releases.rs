//! Nodes of different schemas.

use std::time::Duration;

use sqlx::{Connection, SqliteConnection};

use super::harbour::{Harbour, Player, Release, descriptor_with};
use crate::cluster::records::Key;
use crate::cluster::survey::Survey;
use crate::cluster::{Broker, Cluster, compatibility};
use crate::connection::Code;

const GOLD: &str = r#"<property name="gold" type="uint32""#;
const WIDE_GOLD: (&str, &str) = (GOLD, r#"<property name="gold" type="uint64""#);

fn next_release() -> Release {
    let additions = r#"<property name="fame" type="uint32" side="base" visible="owner" persistent="true"/>
        <method name="boast" side="base" callers="owner" response="Number"/>
        <property name="gold" type="uint32""#;
    let mut release = Release::with(&[(GOLD, additions)]);
    release.avatar_script = Some(
        "return {
            run = require('run'),
            hear = function(self, heard) table.insert(self.heard, heard.number) end,
            boast = function(self) return { number = self.fame } end,
        }",
    );
    release
}

async fn on_avatar(harbour: &mut Harbour, player: &Player, code: &str) -> String {
    let checkout =
        format!("return xmldef.checkout('Avatar', {{ name = 'ann' }}, function(ann) {code} end)");
    harbour.handle(player, &checkout).await
}

async fn schema_pieces(harbour: &Harbour) -> usize {
    let survey = Survey::take(&harbour.cluster.broker.connect("harbour")).await.unwrap();
    survey.values.keys().filter(|key| matches!(key, Key::Schema(..))).count()
}

#[test]
fn a_difference_is_named() {
    let first = descriptor_with(&[]);
    let hear = r#"name="hear" side="base" request="Number""#;
    let cases = [
        (WIDE_GOLD, "the type of the property `Avatar.gold` is uint64 here, and uint32 there"),
        (
            ("list[uint32]", "list[Boat]"),
            "is list[the struct port.Boat] here, and list[uint32] there",
        ),
        (
            (r#"type="Boat" side="base""#, r#"type="Boat" side="cell""#),
            "the side of the property `Avatar.boat`",
        ),
        (
            (r#"name="sails" type="uint32""#, r#"name="sails" type="string""#),
            "the type of the field `port.Boat.sails`",
        ),
        (
            (r#"id="1" name="sails""#, r#"id="2" name="sails""#),
            "the id of the field `port.Boat.sails` is 2 here",
        ),
        (
            (r#"name="Zero" value="1""#, r#"name="Zero" value="2""#),
            "the number of the item `port.Refusal.Zero`",
        ),
        (
            (hear, r#"name="hear" side="cell" request="Number""#),
            "the side of the method `Avatar.hear`",
        ),
        (
            (hear, r#"name="hear" side="base" request="Number" response="Text""#),
            "the response of the method `Avatar.hear`",
        ),
        (
            (hear, r#"name="hear" side="base" request="Number" durable="true""#),
            "`durable` of the method `Avatar.hear`",
        ),
        (
            (r#"<slot name="combat""#, r#"<slot name="armour" type="Combat"/><slot name="combat""#),
            "slot 1 of `Avatar` is armour here",
        ),
        ((r#"id="22""#, r#"id="23""#), "the id of the route `Admin.note` is 23 here, and 22 there"),
        (("Admin.note", "Admin.ban"), "the route with the id 22 is Admin.ban here"),
        (
            (r#"name="Admin.note" direction="s2s""#, r#"name="Admin.note" direction="s2c""#),
            "the direction of the route `Admin.note`",
        ),
    ];
    for (edit, expected) in cases {
        let other = descriptor_with(&[edit]);
        let fault = compatibility::check(&other, &first).unwrap_err();
        assert!(fault.contains(expected), "{fault}");
        assert!(compatibility::check(&first, &other).is_err(), "{expected}");
    }
}

#[test]
fn additions_and_renamed_types_are_compatible_both_ways() {
    let first = descriptor_with(&[]);
    let other = descriptor_with(&[
        (
            r#"<struct name="Boat">"#,
            r#"<alias name="Boat" type="Ship"/><struct name="Ship"><field id="2" name="tow" type="list[Ship]"/>"#,
        ),
        (r#"<item name="Zero""#, r#"<item name="Odd" value="2"/><item name="Zero""#),
        (
            r#"<slot name="combat" type="Combat"/>"#,
            r#"<slot name="combat" type="Combat"/><slot name="pet" type="Combat"/>"#,
        ),
        (
            "</protocol>",
            r#"<message id="30" name="Admin.ban" direction="s2s" request="Text"/></protocol>"#,
        ),
    ]);
    assert_eq!(compatibility::check(&first, &other), Ok(()));
    assert_eq!(compatibility::check(&other, &first), Ok(()));
}

#[tokio::test]
async fn an_incompatible_node_is_refused_before_it_writes() {
    let mut harbour = Harbour::empty().await;
    // Its descriptor takes several keys.
    let long_doc = format!(r#"<struct name="Boat" doc="{}">"#, "sail ".repeat(120_000));
    harbour
        .add(&Release::with(&[(r#"<struct name="Boat">"#, &long_doc)]), |node| node)
        .await
        .unwrap();
    let pieces = schema_pieces(&harbour).await;
    assert!(pieces > 1);

    let error =
        harbour.add(&Release::with(&[WIDE_GOLD]), |node| node).await.unwrap_err().to_string();
    assert!(error.contains(r#""node 0""#) && error.contains("`Avatar.gold` is uint64"), "{error}");
    assert_eq!(schema_pieces(&harbour).await, pieces);
    let ann = harbour.log_in(0, "ann").await;
    assert_eq!(on_avatar(&mut harbour, &ann, "ann.gold = 5; return ann.gold").await, "5");

    harbour.cluster.crash(0).await;
    harbour.add(&Release::with(&[WIDE_GOLD]), |node| node).await.unwrap();
}

#[tokio::test]
async fn of_two_incompatible_nodes_that_start_together_one_runs() {
    let folder = tempfile::tempdir().unwrap();
    let url = folder.path().join("game.sqlite").display().to_string();
    let cluster = Cluster::new(Broker::in_memory());
    let joined = tokio::join!(
        Release::first().builder().join(cluster.clone(), &url),
        Release::with(&[WIDE_GOLD]).builder().join(cluster, &url),
    );
    let ((Ok(node), Err(error)) | (Err(error), Ok(node))) = joined else { panic!("{joined:?}") };
    assert!(error.to_string().contains("`Avatar.gold`"), "{error}");
    node.stop().await.unwrap();
}

#[tokio::test]
async fn a_node_on_a_copy_of_the_database_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let url = folder.path().join("game.sqlite").display().to_string();
    let copy = folder.path().join("copy.sqlite").display().to_string();
    let cluster = Cluster::new(Broker::in_memory()).lease(Duration::from_secs(4));
    let first = Release::first().builder().join(cluster.clone(), &url).await.unwrap();
    let second = Release::first().builder().join(cluster.clone(), &url).await.unwrap();
    let mut connection = SqliteConnection::connect(&format!("sqlite:{url}")).await.unwrap();
    sqlx::query("VACUUM INTO ?").bind(&copy).execute(&mut connection).await.unwrap();
    first.stop().await.unwrap();
    second.stop().await.unwrap();

    let joined = tokio::join!(
        Release::first().builder().join(cluster.clone(), &url),
        Release::first().builder().join(cluster, &copy),
    );
    let ((Ok(node), Err(error)) | (Err(error), Ok(node))) = joined else { panic!("{joined:?}") };
    assert!(error.to_string().contains("a copy of theirs"), "{error}");
    node.stop().await.unwrap();
}

#[tokio::test]
async fn a_release_rolls_out_and_back_and_out_again_with_nothing_stored_lost() {
    let mut harbour = Harbour::empty().await;
    let old = Release::first();
    let new = next_release();
    assert_ne!(old.contract.client_hash(), new.contract.client_hash());
    harbour.add(&old, |node| node).await.unwrap();
    let ann = harbour.log_in(0, "ann").await;
    let id = on_avatar(&mut harbour, &ann, "ann:keep_live(true); ann.gold = 7; ann.boat = { sails = 2 }; ann.heard = { 1 }; return ann.id").await;

    let show = "return table.concat({ ann.id, ann.gold, ann.boat.sails, ann.heard[1] }, ' ')";
    let stages = [
        (&new, "ann.fame = 3; return ann.base:boast().number", "3", "7 2 1"),
        (&old, "ann.gold = 8; ann.boat.sails = 5; return ann.gold", "8", "8 5 1"),
        (&new, "return ann.fame", "3", "8 5 1"),
    ];
    for (release, code, answer, values) in stages {
        let index = harbour.add(release, |node| node).await.unwrap();
        assert_eq!(schema_pieces(&harbour).await, 2);
        harbour.cluster.stop(index - 1).await.unwrap();
        let admin = harbour.connect(index).await;
        assert_eq!(on_avatar(&mut harbour, &admin, code).await, answer);
        assert_eq!(on_avatar(&mut harbour, &admin, show).await, format!("{id} {values}"));
        harbour.cluster.advance(Duration::from_secs(2)).await;
        assert_eq!(schema_pieces(&harbour).await, 1);
    }
}

#[tokio::test]
async fn two_releases_call_each_other_and_a_client_follows_its_entity_to_the_other() {
    let mut harbour = Harbour::start().await;
    // First, as a login that began on the new release would have to reconnect.
    let mut ann = harbour.log_in(2, "ann").await;
    let mut bob = harbour.log_in(2, "bob").await;
    let new = harbour.add(&next_release(), |node| node.serve("shop")).await.unwrap();
    harbour.cluster.move_space("south", new).await;
    let id = harbour.run(&mut ann, "return self.id").await;
    harbour.run(&mut ann, "self:enter_space(xmldef.find_space('south'))").await;
    assert_eq!(harbour.cluster.until(ann.peer().closed()).await.code(), Code::SHUTTING_DOWN);

    // Its schema's numbers are not those of its entity's node, so it is told their names.
    let resuming = harbour.cluster[2].resume(&harbour.servers[2], &ann.client);
    ann.client = resuming.await.unwrap();
    harbour.sync(&mut ann).await;
    assert_eq!(ann.crabs(), ["south"]);
    assert_eq!(harbour.run(&mut ann, "self.gold = 9; return self.fame").await, "0");
    harbour.sync(&mut ann).await;
    assert_eq!(ann.client.me::<super::harbour::Avatar>().gold, 9);

    let ask = format!(
        "return xmldef.entity_anywhere('Avatar', {id}).base:run{{ text = 'return self.gold' }}.text"
    );
    assert_eq!(harbour.run(&mut bob, &ask).await, "9");
    let find = "return xmldef.call_server('Admin.find', {}).number";
    assert_eq!(harbour.handle(&bob, find).await, new.to_string());
}
