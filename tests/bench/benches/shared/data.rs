//! The workloads: seeded random messages, too many for a branch predictor to learn.

use std::ops::Range;

use xmldef_rt::Message;

use crate::shared::random::Random;
use crate::shared::schema::workloads::*;

/// The messages of a workload, encoded back to back.
pub struct Encoded {
    bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
}

impl Encoded {
    pub fn new(messages: &[impl Message]) -> Self {
        let mut bytes = Vec::new();
        let mut append = |message| {
            let start = bytes.len();
            Message::encode(message, &mut bytes);
            start..bytes.len()
        };
        let spans = messages.iter().map(&mut append).collect();
        Self { bytes, spans }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.spans.iter().map(|span| &self.bytes[span.clone()])
    }

    /// The message of median length again and again, which a branch predictor learns.
    pub fn repeated(&self) -> Self {
        let mut spans = self.spans.clone();
        spans.sort_by_key(Range::len);
        Self {
            bytes: self.bytes.clone(),
            spans: vec![spans[spans.len() / 2].clone(); spans.len() / 8],
        }
    }

    pub fn mean_len(&self) -> usize {
        self.bytes.len() / self.spans.len()
    }
}

impl Random {
    fn position(&mut self) -> Vector3 {
        let x = self.float(-1000.0, 1000.0);
        let y = if self.percent(10) { 0.0 } else { self.float(0.0, 100.0) };
        Vector3 { x, y, z: self.float(-1000.0, 1000.0) }
    }

    fn mode(&mut self) -> MoveMode {
        MoveMode::from(self.between(0, 3) as i32)
    }
}

pub fn moves() -> Vec<MoveRequest> {
    Random(1).several(65_536, 65_536, |r| MoveRequest {
        entity_id: r.bits(8, 40),
        position: r.position(),
        mode: r.mode(),
    })
}

pub fn login_replies() -> Vec<LoginReply> {
    let character = |r: &mut Random| Character {
        id: r.bits(56, 63),
        nickname: if r.percent(40) {
            r.text(2, 6, '\u{4e00}', '\u{9fa5}')
        } else {
            r.text(4, 16, 'a', 'z')
        },
        level: r.between(1, 200) as u32,
    };
    Random(2).several(8192, 8192, |r| LoginReply {
        token: r.text(32, 32, 'a', 'z'),
        characters: r.several(3, 8, character),
    })
}

pub fn snapshots() -> Vec<Snapshot> {
    let entity = |r: &mut Random| Entity {
        id: r.bits(8, 40),
        position: r.position(),
        yaw: if r.percent(5) { 0.0 } else { r.float(0.0, 360.0) },
        hp: if r.percent(5) { 0 } else { r.bits(1, 17) as i32 },
        state: r.mode(),
    };
    Random(3).several(1024, 1024, |r| Snapshot {
        tick: r.bits(8, 28) as u32,
        entities: r.several(100, 100, entity),
    })
}

pub fn inventories() -> Vec<Inventory> {
    let item = |r: &mut Random| Item {
        id: r.between(1, 100_000) as u32,
        count: if r.percent(50) { 1 } else { r.between(2, 999) as u32 },
        attrs: r.several(0, 6, |r| r.bits(1, 14) as i32 * if r.percent(2) { -1 } else { 1 }),
    };
    let currency = |r: &mut Random| (r.text(4, 12, 'a', 'z'), r.bits(1, 24) as i32);
    Random(4).several(1024, 1024, |r| Inventory {
        items: r.several(200, 200, item),
        currencies: r.several(8, 16, currency),
    })
}

pub fn paths() -> Vec<Path> {
    Random(5).several(1024, 1024, |r| Path {
        coords: r.several(1000, 1000, |r| r.float(-1000.0, 1000.0)),
        nodes: r.several(1000, 1000, |r| r.bits(1, 32) as u32),
    })
}

pub fn deltas() -> Vec<Delta> {
    Random(6).several(65_536, 65_536, |r| Delta {
        id: r.bits(8, 14) as u32,
        hp: r.sometimes(|r| r.bits(1, 9) as u32),
        mp: r.sometimes(|r| r.bits(1, 9) as u32),
        level: r.sometimes(|r| r.bits(1, 9) as u32),
        experience: r.sometimes(|r| r.bits(1, 9) as u32),
        gold: r.sometimes(|r| r.bits(1, 9) as u32),
        target: r.sometimes(|r| r.bits(1, 9) as u32),
        buff: r.sometimes(|r| r.bits(1, 9) as u32),
        cooldown: r.sometimes(|r| r.bits(1, 9) as u32),
        combo: r.sometimes(|r| r.bits(1, 9) as u32),
        zone: r.sometimes(|r| r.bits(1, 9) as u32),
        team: r.sometimes(|r| r.bits(1, 9) as u32),
        dx: r.sometimes(|r| r.between(0, 100) as i32 - 50),
        dy: r.sometimes(|r| r.between(0, 100) as i32 - 50),
        dz: r.sometimes(|r| r.between(0, 100) as i32 - 50),
        threat: r.sometimes(|r| r.between(0, 100) as i32 - 50),
        is_running: r.sometimes(|_| true),
        is_mounted: r.sometimes(|_| true),
        is_hidden: r.sometimes(|_| true),
        is_away: r.sometimes(|_| true),
        speed: r.sometimes(|r| r.float(0.5, 8.0)),
        scale: r.sometimes(|r| r.float(0.5, 8.0)),
        mode: r.sometimes(Random::mode),
        stance: r.sometimes(Random::mode),
        title: r.sometimes(|r| r.text(4, 12, 'a', 'z')),
        guild: r.sometimes(|r| r.bits(1, 14)),
        event: match r.between(0, 7) {
            0 => Some(delta::Event::Hit(r.bits(1, 9) as u32)),
            1 => Some(delta::Event::Healed(r.bits(1, 9) as u32)),
            2 => Some(delta::Event::Emote(r.text(3, 8, 'a', 'z'))),
            3 => Some(delta::Event::Jumped(r.position())),
            _ => None,
        },
    })
}
