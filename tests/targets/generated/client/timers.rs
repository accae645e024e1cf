//! A session's deadlines pass by the time that it is told.

use std::time::Duration;

use xmldef_rt::connection::Code;

use super::player::Player;
use super::transcripts::connected_player;

const PING: [u8; 2] = [1, 5];

fn wait(player: &mut Player, seconds: u64) -> Vec<String> {
    player.elapsed += Duration::from_secs(seconds);
    player.run_frame()
}

fn timed_out() -> String {
    format!("connection closed {}", Code::TIMED_OUT.0)
}

#[test]
fn a_handshake_times_out() {
    let mut player = Player::connect("net");
    assert_eq!(player.session.deadline() - player.now(), Duration::from_secs(10));
    assert!(wait(&mut player, 9).is_empty());
    assert_eq!(wait(&mut player, 1), [timed_out()]);
}

#[test]
fn a_silent_server_is_pinged_and_then_dropped() {
    let mut player = connected_player();
    assert!(wait(&mut player, 15).is_empty());
    let mut output = Vec::new();
    player.session.take_output(&mut output);
    assert_eq!(output, PING);
    assert!(wait(&mut player, 29).is_empty());
    assert_eq!(wait(&mut player, 1), [timed_out()]);
}
