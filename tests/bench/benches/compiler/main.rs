//! How the compiler's cost grows with its input, and what a large game costs to build.
//!
//! Words on the command line choose the shapes whose names contain one, or the `large game`.
//! `--stages` shows every stage, and `--scale=N` makes each shape N times as large.

mod growth;
mod large_game;
mod shapes;
mod stages;

use std::{env, io};

fn main() -> io::Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let value_of = |flag| arguments.iter().find_map(|argument| argument.strip_prefix(flag));
    if let Some(folder) = value_of(stages::FLAG) {
        stages::run(folder.as_ref());
        return Ok(());
    }
    let words = Vec::from_iter(arguments.iter().filter(|argument| !argument.starts_with('-')));
    let is_chosen = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(*word));

    let shapes = Vec::from_iter(shapes::ALL.iter().filter(|shape| is_chosen(shape.name)));
    if !shapes.is_empty() {
        let scale = value_of("--scale=").map_or(1, |number| number.parse().expect("a number"));
        growth::run(&shapes, scale, value_of("--stages").is_some())?;
    }
    if is_chosen("large game") {
        large_game::run()?;
    }
    Ok(())
}
