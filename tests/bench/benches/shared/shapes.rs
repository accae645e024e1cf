//! Four workloads of large messages, in shapes that serialization libraries are often compared on.

use crate::shared::random::Random;
use crate::shared::schema::shapes::*;

impl Random {
    fn word(&mut self, fewest: u64, most: u64) -> String {
        self.text(fewest, most, 'a', 'z')
    }

    fn up_to(&mut self, most: u64) -> u32 {
        self.between(0, most) as u32
    }

    fn flag(&mut self) -> bool {
        self.percent(50)
    }
}

pub fn audits() -> Vec<Audit> {
    Random(7).several(16, 16, |random| Audit { records: random.several(1000, 1000, audit_record) })
}

fn audit_record(random: &mut Random) -> AuditRecord {
    AuditRecord {
        origin: Origin {
            region: random.up_to(250),
            rack: random.up_to(250),
            host: random.up_to(250),
            process: random.up_to(250),
        },
        realm: random.word(1, 2),
        account: random.word(1, 10),
        time: random.text(24, 27, '0', '9'),
        command: random.word(16, 48),
        status: random.between(100, 599) as u32,
        micros: random.bits(16, 27),
    }
}

pub fn meshes() -> Vec<Mesh> {
    let face = |random: &mut Random| Face {
        a: point(random),
        b: point(random),
        c: point(random),
        normal: point(random),
    };
    Random(8).several(16, 16, |random| Mesh { faces: random.several(4000, 4000, face) })
}

fn point(random: &mut Random) -> Point {
    Point { x: random.float(-1.0, 1.0), y: random.float(-1.0, 1.0), z: random.float(-1.0, 1.0) }
}

pub fn saves() -> Vec<Saves> {
    Random(9).several(32, 32, |random| Saves { saves: random.several(50, 50, save) })
}

fn save(random: &mut Random) -> Save {
    Save {
        calling: Calling::from(random.up_to(3) as i32),
        second_calling: Calling::from(random.up_to(3) as i32),
        gold: random.bits(1, 63) as i64,
        zone: random.word(3, 10),
        hand: random.up_to(9),
        held: stack(random),
        home_zone: random.maybe(50, |random| random.word(3, 10)),
        home_x: random.signed(1 << 40),
        home_y: random.signed(1 << 12),
        home_z: random.signed(1 << 40),
        is_home_fixed: random.maybe(50, Random::flag),
        rest: random.up_to(60_000),
        fatigue: random.float(0.0, 1.0),
        thirst: random.float(0.0, 1.0),
        meals: random.bits(1, 32) as u32,
        level: random.up_to(200),
        progress: random.float(0.0, 1.0),
        experience: random.bits(1, 31) as i32,
        luck: random.signed(1 << 30) as i32,
        bag: random.several(0, 36, stack),
        bank: random.several(0, 24, stack),
        talents: Talents {
            walk_speed: random.float(1.0, 8.0),
            swim_speed: random.float(1.0, 8.0),
            can_ride: random.flag(),
            can_swim: random.flag(),
            can_trade: random.flag(),
            can_craft: random.flag(),
            can_duel: random.flag(),
        },
        last_portal: random.maybe(50, place),
        mount: random.maybe(50, companion),
        pet: random.maybe(50, companion),
        familiar: random.maybe(50, companion),
        has_seen_intro: random.flag(),
        journal: Journal {
            finished: random.several(0, 30, |random| random.word(4, 16)),
            offered: random.several(0, 10, |random| random.word(4, 16)),
            is_open: random.flag(),
            is_sorted: random.flag(),
            shows_daily: random.flag(),
            shows_guild: random.flag(),
            shows_story: random.flag(),
            shows_crafts: random.flag(),
            shows_done: random.flag(),
            shows_hints: random.flag(),
        },
    }
}

fn stack(random: &mut Random) -> Stack {
    Stack { count: random.signed(120) as i32, slot: random.up_to(250), item: random.word(3, 12) }
}

fn place(random: &mut Random) -> Place {
    let mut coordinate = || f64::from(random.float(-1000.0, 1000.0)) / 3.0;
    Place { x: coordinate(), y: coordinate(), z: coordinate() }
}

fn companion(random: &mut Random) -> Companion {
    Companion {
        species: random.word(3, 9),
        place: place(random),
        home: place(random),
        yaw: random.float(0.0, 360.0),
        hunger: random.float(0.0, 1.0),
        age: random.up_to(60_000),
        loyalty: random.up_to(1000),
        is_tame: random.flag(),
        is_saddled: random.flag(),
        is_hurt: random.flag(),
        mood: random.signed(1 << 30) as i32,
        serial: Serial {
            a: random.next() as u32,
            b: random.next() as u32,
            c: random.next() as u32,
            d: random.next() as u32,
        },
        nickname: random.maybe(50, |random| random.word(3, 10)),
        is_named: random.flag(),
        is_resting: random.flag(),
        is_bred: random.flag(),
    }
}

pub fn radars() -> Vec<Radar> {
    let sweep = |random: &mut Random| Sweep {
        vessels: random.several(5, 45, vessel),
        score: random.bits(1, 16) as u32,
        range: random.float(500.0, 3000.0),
        soundings: random.several(0, 2, sounding),
    };
    Random(10).several(32, 32, |random| Radar { sweeps: random.several(32, 32, sweep) })
}

fn vessel(random: &mut Random) -> Vessel {
    let is_armed = random.percent(50);
    let guns = if is_armed { random.between(1, 14) } else { 0 };
    let turrets = if is_armed { random.between(0, 5) } else { 0 };
    Vessel {
        damage: if random.percent(30) { random.up_to(250) } else { 0 },
        id: random.next() as u32,
        hull: random.maybe(80, |random| Hull::from(random.up_to(5) as i32)),
        helm: Helm {
            heading: random.up_to(65_535),
            is_anchored: random.percent(20),
            throttle: random.signed(1000) as i32,
        },
        captain: random.maybe(70, |random| random.up_to(2000)),
        loaded: random.several(guns, guns, Random::flag),
        motion: Motion {
            draught: if random.percent(30) { random.signed(100) as i32 } else { 0 },
            heading: random.up_to(65_535),
            spot: Spot { x: random.float(-2000.0, 2000.0), y: random.float(-2000.0, 2000.0) },
            speed: random.signed(1000) as i32,
        },
        aims: random.several(turrets, turrets, |random| random.up_to(65_535)),
    }
}

fn sounding(random: &mut Random) -> Sounding {
    Sounding {
        column: random.signed(8) as i32,
        row: random.signed(8) as i32,
        depths: random.several(16, 200, |random| random.next() as u8),
    }
}
