//! A client with no clock, no threads and no tokio, as on `wasm32-unknown-unknown`.

mod codecs;
mod player;
#[path = "../../../tests/all/transcripts/replicas.rs"]
mod replicas;
#[path = "../../../tests/all/transcripts/reports.rs"]
mod reports;
mod timers;
mod transcripts;

/// The first word of `text`, and the rest.
fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}
