//! Stored rows: every value comes back from every database, and a damaged one is refused.
#![no_main]

use std::sync::LazyLock;

use xmldef_fuzz::{guild, keep, realm, registry, seeds, worlds};
use xmldef_rt::__private::fuzzing::{self, Place, Tables};

const DESCRIPTORS: [&[u8]; 3] = [guild::DESCRIPTOR, realm::DESCRIPTOR, keep::DESCRIPTOR];

const NOTE: &str = r#"{"space":{"instance":[1,2]},"timers":[{"id":1,"method":"base.pay","arguments":"CAE=","due_ms":5,"period_ms":1}],"later":[1.5]}"#;

static TABLES: LazyLock<[Tables; 3]> =
    LazyLock::new(|| DESCRIPTORS.map(|descriptor| Tables::new(&registry(descriptor))));
static PLACES: LazyLock<Vec<Place<'static>>> =
    LazyLock::new(|| TABLES.iter().flat_map(Tables::places).collect());

const SAVE: u8 = 4;
const READ_NOTE: u8 = 5;

fn add_seeds() {
    seeds::add(&[&[READ_NOTE, 0, 0], NOTE.as_bytes()].concat());
    let samples =
        DESCRIPTORS.map(|descriptor| worlds::property_samples(registry(descriptor).descriptor()));
    let samples = samples.concat();
    for (number, place) in (0_u16..).zip(&*PLACES) {
        for (_, bytes) in samples.iter().filter(|(name, _)| name == place.property()) {
            seeds::add(&[&[SAVE], &number.to_le_bytes()[..], bytes].concat());
            if let Some(text) = place.stored_text(bytes) {
                seeds::add(&[&[0], &number.to_le_bytes()[..], text.as_bytes()].concat());
            }
        }
    }
}

libfuzzer_sys::fuzz_target!(init: add_seeds(), |input: &[u8]| {
    let [kind, low, high, bytes @ ..] = input else { return };
    let place = &PLACES[usize::from(u16::from_le_bytes([*low, *high])) % PLACES.len()];
    match *kind {
        SAVE => place.save(bytes),
        READ_NOTE => fuzzing::note(&String::from_utf8_lossy(bytes)),
        kind => place.load(kind, bytes),
    }
});
