//! The game, as the README runs it.

use std::process::Command;

#[test]
fn the_bots_log_in_move_chat_and_loot() {
    let output = Command::new(env!("CARGO_BIN_EXE_example-game")).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    for line in [
        "gets WrongPassword",
        "bot3 saw 10 moves, heard 3 lines",
        "any ****** here?",
        "stopped 1 invalid",
    ] {
        assert!(printed.contains(line), "{printed}");
    }
}
