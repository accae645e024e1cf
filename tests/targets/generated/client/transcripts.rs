//! The client against connections that were recorded from the real server, in `tests/transcripts`.

use std::time::Duration;

use super::first_word;
use super::player::Player;

macro_rules! transcript {
    ($name:literal) => {
        include_str!(concat!("../../../transcripts/", $name, ".txt"))
    };
}

fn from_hex(bytes: &str) -> Vec<u8> {
    hex::decode(bytes.replace(' ', "")).unwrap()
}

/// Gives the client the server's bytes in pieces of at most `piece_len`, and returns it at the end.
fn replay<'a>(mut lines: impl Iterator<Item = &'a str>, piece_len: usize) -> Player {
    let mut player = Player::connect(lines.find_map(|line| line.strip_prefix("schema ")).unwrap());
    let mut reports = Vec::<String>::new();
    let mut output = Vec::new();
    for line in lines {
        match first_word(line) {
            ("" | "#", _) => continue,
            // The Ping by which an `Uplink` measures the round trip. A bare session sends none.
            ("client", "01 05") => continue,
            ("client", frame) => {
                let frame = from_hex(frame);
                assert!(output.starts_with(&frame), "{output:02x?} for {line}");
                output.drain(..frame.len());
            }
            ("report", expected) => {
                let subject = first_word(expected).0;
                let first = reports.iter().position(|report| first_word(report).0 == subject);
                assert_eq!(first.map(|first| reports.remove(first)).as_deref(), Some(expected));
            }
            ("do", order) => player.obey(order),
            ("server" | "forged", frame) => {
                for piece in from_hex(frame).chunks(piece_len) {
                    player.session.receive(piece, player.now());
                    reports.extend(player.run_frame());
                }
            }
            ("hang-up", "") => player.session.lose("the server hung up"),
            _ => panic!("{line} has no known start"),
        }
        player.elapsed += Duration::from_millis(1);
        reports.extend(player.run_frame());
        player.session.take_output(&mut output);
    }
    assert!(reports.is_empty() && output.is_empty(), "{reports:?} {output:02x?}");
    player
}

fn assert_replays(transcript: &str) {
    for piece_len in [usize::MAX, 1] {
        assert!(replay(transcript.lines(), piece_len).session.closed().is_some());
    }
}

/// A client of the schema `net` that has shaken hands.
pub fn connected_player() -> Player {
    let lines = transcript!("handshake").lines();
    replay(lines.take_while(|line| !line.is_empty()), usize::MAX)
}

#[test]
fn a_session_shakes_hands_and_calls() {
    assert_replays(transcript!("handshake"));
    assert_replays(transcript!("calls"));
}

#[test]
fn replicas_apply_updates_and_call_methods() {
    assert_replays(transcript!("entity-state"));
    assert_replays(transcript!("entity-calls"));
    assert_replays(transcript!("entity-batches"));
    assert_replays(transcript!("entity-spaces"));
    assert_replays(transcript!("entity-reset"));
    assert_replays(transcript!("entity-versions"));
    assert_replays(transcript!("unknown-records"));
}

#[test]
fn replicas_estimate_the_servers_time() {
    let lines = transcript!("entity-state").lines();
    let mut player = replay(lines.take_while(|line| !line.contains("A monster")), usize::MAX);
    let before = player.replicas.server_time().unwrap();
    player.elapsed += Duration::from_millis(30);
    player.run_frame();
    let passed = player.replicas.server_time().unwrap() - before;
    assert!(passed.abs_diff(Duration::from_millis(30)) < Duration::from_micros(1), "{passed:?}");
}
