//! The test's end of an in-memory connection, and frames as a transcript spells them.

use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};
use tokio::time::{sleep, timeout};

const MOMENT: Duration = Duration::from_millis(1);

const CLOSE: u8 = 4;
const STATUS: u8 = 16;
const CLOSED: u64 = 200;

/// Lets every task do all that it can. Tokio's stopped clock moves only once they are all idle.
pub async fn settle() {
    sleep(MOMENT).await;
}

pub struct Wire {
    stream: DuplexStream,
    pub has_ended: bool,
}

impl Wire {
    /// A wire, and its other end.
    pub fn new() -> (Self, DuplexStream) {
        let (stream, other_end) = duplex(1 << 20);
        (Self { stream, has_ended: false }, other_end)
    }

    /// Bytes for an end that has closed are lost, as on a network.
    pub async fn write(&mut self, bytes: &[u8]) {
        let _ = self.stream.write_all(bytes).await;
        settle().await;
    }

    pub async fn hang_up(&mut self) {
        self.stream.shutdown().await.unwrap();
        settle().await;
    }

    /// All the frames that the other end has to send for now.
    pub async fn read_frames(&mut self) -> Vec<Vec<u8>> {
        settle().await;
        let mut bytes = Vec::new();
        while !self.has_ended
            && let Ok(count) = timeout(MOMENT, self.stream.read_buf(&mut bytes)).await
        {
            self.has_ended = count.unwrap() == 0;
        }
        split_frames(&bytes)
    }
}

fn take_varint(bytes: &mut &[u8]) -> u64 {
    prost::encoding::decode_varint(bytes).unwrap()
}

pub fn split_frames(mut bytes: &[u8]) -> Vec<Vec<u8>> {
    let mut frames = Vec::new();
    while !bytes.is_empty() {
        let mut rest = bytes;
        let length = take_varint(&mut rest) as usize;
        let (frame, later) = bytes.split_at(bytes.len() - rest.len() + length);
        frames.push(frame.to_vec());
        bytes = later;
    }
    frames
}

/// The line for a client's frame. It leaves out a text that each client words for itself.
pub fn client_line(frame: &[u8]) -> String {
    let mut contents = frame;
    take_varint(&mut contents);
    let mut text = &contents[1..];
    let has_own_text = match contents[0] {
        CLOSE => take_varint(&mut text) != CLOSED,
        STATUS => {
            take_varint(&mut text);
            take_varint(&mut text);
            true
        }
        _ => false,
    };
    if has_own_text {
        format!("client-status {}", to_hex(&contents[..contents.len() - text.len()]))
    } else {
        format!("client {}", to_hex(frame))
    }
}

pub fn to_hex(bytes: &[u8]) -> String {
    Vec::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))).join(" ")
}

pub fn from_hex(text: &str) -> Vec<u8> {
    hex::decode(text.replace(' ', "")).unwrap_or_else(|error| panic!("{text}: {error}"))
}
