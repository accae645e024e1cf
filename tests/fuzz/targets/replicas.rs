//! A server's updates to a client: those of a world, whose values the client must get, and any others.
#![no_main]

use xmldef_fuzz::guild::{DESCRIPTOR, entities::SCHEMA};
use xmldef_fuzz::{parts, seeds, worlds};
use xmldef_rt::entity::Replicas;

/// Each part is the position of a property and a value. Two for one property give a patch.
fn check_values(input: &[u8]) -> Vec<u8> {
    let (mut world, id) = worlds::world_with(&SCHEMA, "Exhibit");
    let mut replicas = Replicas::new(&SCHEMA);
    let mut stream = Vec::new();
    for part in parts(input).into_iter().take(3) {
        let [position, bytes @ ..] = part else { continue };
        let position = usize::from(*position);
        if world.untyped(id).unwrap().set(position, bytes).is_err() {
            continue;
        }
        let output = worlds::tick(&mut world);
        replicas.receive(&output).unwrap();
        stream.extend(output);
        let replica = replicas.untyped(id).unwrap();
        if replica.has_received(position) {
            let name = replica.entity_type().property_names().nth(position).unwrap();
            let held = world.untyped(id).unwrap().get(position).ok();
            assert_eq!(replica.get(position), held, "{name}");
        }
    }
    stream
}

/// Generated code and a descriptor take the same streams, wherever those are cut, and hold the same.
fn check_stream(piece_len: usize, stream: &[u8]) {
    let [mut typed, mut untyped] = worlds::schemas().map(Replicas::new);
    let outcome = typed.receive(stream);
    let in_pieces = stream.chunks(piece_len).try_for_each(|piece| untyped.receive(piece));
    assert_eq!(outcome.is_ok(), in_pieces.is_ok(), "{outcome:?} {in_pieces:?}");
    if outcome.is_err() {
        return;
    }
    assert!(typed.ids().eq(untyped.ids()));
    for id in typed.ids() {
        let first = typed.untyped(id).unwrap();
        let second = untyped.untyped(id).unwrap();
        for position in 0..first.entity_type().property_names().len() {
            if first.has_received(position) {
                assert_eq!(first.get(position), second.get(position));
            }
        }
    }
}

fn add_seeds() {
    let exhibit = SCHEMA.entity_type("Exhibit").unwrap();
    for (name, bytes) in worlds::property_samples(xmldef_fuzz::registry(DESCRIPTOR).descriptor()) {
        let Some(position) = exhibit.property(&name) else { continue };
        let part = [&[bytes.len() as u8 + 1, position as u8], &*bytes].concat();
        let longer = [&[part[0].wrapping_add(bytes.len() as u8)], &part[1..], &*bytes].concat();
        let values = [part, longer].concat();
        seeds::add(&[&[0], &*values].concat());
        seeds::add(&[&[255], &*check_values(&values)].concat());
    }
    let (mut world, _) = worlds::world_with(&SCHEMA, "Avatar");
    let monster = worlds::spawn(&mut world, &SCHEMA, "Monster");
    let mut stream = worlds::tick(&mut world);
    world.untyped(monster).unwrap().move_to([1.0, 2.0, 3.0]);
    let _ = world.receive(worlds::CLIENT, b"\x00\x07\x01\x01");
    stream.extend(worlds::tick(&mut world));
    seeds::add(&[&[255], &*stream].concat());

    world.allow_batches(worlds::CLIENT);
    let herd = [(); 8].map(|()| worlds::spawn(&mut world, &SCHEMA, "Monster"));
    for x in 0..3 {
        for monster in herd {
            world.untyped(monster).unwrap().move_to([x as f32, 0.0, 0.0]);
        }
        stream.extend(worlds::tick(&mut world));
    }
    seeds::add(&[&[255], &*stream].concat());
}

libfuzzer_sys::fuzz_target!(init: add_seeds(), |input: &[u8]| {
    match input {
        [0, values @ ..] => _ = check_values(values),
        [piece_len, stream @ ..] => check_stream(usize::from(*piece_len), stream),
        [] => {}
    }
});
