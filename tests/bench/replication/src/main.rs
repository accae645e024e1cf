//! A world's tick: as the world grows, and beside bevy_replicon and Colyseus. `run.sh` starts it.

mod colyseus;
mod comparison;
mod contender;
mod crowd;
mod growth;
mod ours;
mod replicon;

use std::path::Path;

fn main() {
    let script = std::env::args_os().nth(1).expect("the bundle of colyseus.ts should be named");
    // This goes first, so that its memory is none that a peer has given back.
    growth::print_table();
    println!();
    comparison::print_table(Path::new(&script));
}
