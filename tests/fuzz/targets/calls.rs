//! A client's calls to a world. Generated code and a descriptor must judge and answer them alike.
#![no_main]

use xmldef_fuzz::worlds::{self, CLIENT};
use xmldef_fuzz::{parts, seeds};
use xmldef_rt::entity::{DeclaredError, UntypedBehaviour, UntypedEntity};

/// The methods that a client may call.
const EXPOSED: [&str; 5] =
    ["cell.say", "cell.greet", "base.buy", "base.sell", "combat.cell.strike"];

struct Witness;

impl UntypedBehaviour for Witness {
    fn call(
        &mut self,
        this: &mut UntypedEntity<'_>,
        position: usize,
        _arguments: &[u8],
    ) -> Result<Vec<u8>, DeclaredError> {
        let name = this.entity_type().method_names().nth(position).unwrap();
        assert!(EXPOSED.contains(&name), "a client has called {name}");
        assert!(this.owner() == Some(CLIENT) || name == "cell.greet", "a viewer has called {name}");
        Ok(Vec::new())
    }
}

fn add_seeds() {
    for entity in 1..=2 {
        for method in 0..6 {
            for arguments in [&b"\x0a\x02hi"[..], b"\x08\x02", b"\x0a\x01a\x12\x04\x08\x01\x18\x01"]
            {
                let len = arguments.len() as u8;
                seeds::add(&[&[len + 2, entity, method], arguments].concat());
                seeds::add(&[&[len + 4, 0, 7, entity, method], arguments].concat());
            }
        }
    }
}

libfuzzer_sys::fuzz_target!(init: add_seeds(), |input: &[u8]| {
    let [typed, untyped] = worlds::schemas().map(|schema| {
        let (mut world, _) = worlds::world_with(schema, "Avatar");
        for part in ["Avatar.base", "Avatar.cell", "Combat.cell"] {
            world.untyped_behaviour(part, || Box::new(Witness)).unwrap();
        }
        worlds::spawn(&mut world, schema, "Avatar");
        worlds::tick(&mut world);
        let verdicts = Vec::from_iter(parts(input).into_iter().map(|call| world.receive(CLIENT, call)));
        (verdicts, worlds::tick(&mut world))
    });
    assert_eq!(typed, untyped);
});
