//! The Rust client against each stored transcript, with no server.

use std::collections::VecDeque;
use std::fs;
use std::path::Path;

use super::player::Player;
use super::wire::{client_line, from_hex};
use super::{first_word, paths};

/// Gives the client the server's bytes in pieces of at most `piece_len`.
async fn replay(path: &Path, piece_len: usize) {
    let transcript = fs::read_to_string(path).unwrap();
    let schema = transcript.lines().find_map(|line| line.strip_prefix("schema ")).unwrap();
    let mut player = Player::new(schema);
    let mut reports = Vec::<String>::new();
    let mut frames = VecDeque::new();
    for (number, line) in (1..).zip(transcript.lines()) {
        let place = format!("{}:{number}", path.display());
        match first_word(line) {
            ("" | "#" | "schema", _) => continue,
            ("client" | "client-status", _) => {
                assert_eq!(frames.pop_front().as_deref(), Some(line), "{place}");
                continue;
            }
            ("report", expected) => {
                let subject = first_word(expected).0;
                let first = reports.iter().position(|report| first_word(report).0 == subject);
                let found = first.map(|position| reports.remove(position));
                assert_eq!(found.as_deref(), Some(expected), "{place}");
                continue;
            }
            ("do", order) => player.obey(order),
            ("server" | "forged", frame) => {
                for piece in from_hex(frame).chunks(piece_len) {
                    player.wire.write(piece).await;
                }
            }
            ("hang-up", "") => player.wire.hang_up().await,
            _ => panic!("{place}: the line has no known start"),
        }
        reports.extend(player.take_reports().await);
        for frame in player.wire.read_frames().await {
            frames.push_back(client_line(&frame));
        }
    }
    assert!(reports.is_empty() && frames.is_empty(), "{path:?}: {reports:?} {frames:?}");
}

#[tokio::test(start_paused = true)]
async fn the_rust_client_replays_each_in_whole_frames_and_byte_by_byte() {
    for path in paths() {
        replay(&path, usize::MAX).await;
        replay(&path, 1).await;
    }
}
