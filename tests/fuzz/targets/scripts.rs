//! A script's edits of an entity's properties. The world holds what the script reads, and an edit
//! that raises changes nothing.
#![no_main]

use std::cell::RefCell;
use std::sync::{LazyLock, Mutex, mpsc};
use std::time::Duration;

use xmldef_fuzz::guild::entities::avatar::{Avatar, base};
use xmldef_fuzz::guild::{DESCRIPTOR, entities::SCHEMA};
use xmldef_fuzz::{pick, seeds, worlds};
use xmldef_rt::dynamic::XmldefBodyCodec;
use xmldef_rt::entity::{Ref, World};
use xmldef_rt::lua::mlua::{Lua, Result, Value};
use xmldef_rt::lua::{LoadedScripts, LuaLimits, Scripts, encode_table};

const SOURCE: &str = "
    local function edit(_, arguments)
        local exhibit = xmldef.entity(arguments.amount)
        edits.start(input, {})
        for _ = 1, 4 do
            if not edits.are_left() then break end
            local succeeded = pcall(edits.make, exhibit, property)
            note(property, xmldef.copy(exhibit[property]), succeeded)
        end
        return {}
    end
    return { pay = edit, buy = edit, sell = edit }
";

static CODEC: LazyLock<XmldefBodyCodec> = LazyLock::new(|| xmldef_fuzz::codec(DESCRIPTOR));
static PROPERTIES: LazyLock<Vec<&str>> =
    LazyLock::new(|| SCHEMA.entity_type("Exhibit").unwrap().property_names().collect());

/// The property as the script has last read it.
static LAST_READ: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct Game {
    world: World,
    scripts: LoadedScripts,
    avatar: Ref<Avatar>,
}

thread_local! {
    static GAME: RefCell<Game> = RefCell::new(Game::new());
}

fn note(_: &Lua, (property, value, succeeded): (String, Value, bool)) -> Result<()> {
    let ty = CODEC.member_type(&format!("Exhibit.{property}")).unwrap();
    let bytes = encode_table(&ty, &value).unwrap();
    let mut last_read = LAST_READ.lock().unwrap();
    assert!(succeeded || is_same(&property, &bytes, &last_read), "an edit has raised halfway");
    *last_read = bytes;
    Ok(())
}

/// Lua holds a float as a double, which may quiet a NaN.
fn is_same(property: &str, first: &[u8], second: &[u8]) -> bool {
    let is_nan = |bytes: &[u8]| {
        bytes.last_chunk().copied().is_some_and(|bits| f32::from_le_bytes(bits).is_nan())
    };
    first == second || (property == "aFloat" && is_nan(first) && is_nan(second))
}

impl Game {
    fn new() -> Self {
        let mut limits = LuaLimits::default();
        limits.max_turn_time = Duration::from_secs(60);
        let files = [
            ("base/Avatar.lua", SOURCE),
            ("cell/Avatar.lua", "return { say = print }"),
            ("cell/Unit.lua", "return { greet = print }"),
            ("cell/components/Combat.lua", "return { strike = print }"),
        ];
        let scripts = Scripts::texts(files).limits(limits).set_up(|lua| {
            xmldef_fuzz::lua::add_edits(lua, CODEC.registry().descriptor())?;
            lua.globals().set("note", lua.create_function(note)?)
        });
        let mut world = World::new(&SCHEMA);
        let scripts = scripts.install(&mut world, DESCRIPTOR).unwrap();
        let avatar = world.create(Avatar::default());
        Self { world, scripts, avatar }
    }

    fn check(&mut self, property: &str, first_value: &[u8], edits: &[u8]) {
        let id = worlds::spawn(&mut self.world, &SCHEMA, "Exhibit");
        let mut exhibit = self.world.untyped(id).unwrap();
        let position = exhibit.entity_type().property(property).unwrap();
        let _ = exhibit.set(position, first_value);
        let before = exhibit.get(position).unwrap();
        LAST_READ.lock().unwrap().clone_from(&before);

        let lua = self.scripts.lua();
        lua.globals().set("property", property).unwrap();
        lua.globals().set("input", lua.create_string(edits).unwrap()).unwrap();
        let (sender, answer) = mpsc::channel();
        self.world.base_of(self.avatar).ask(base::Pay { amount: id.0 }, move |_, answer| {
            sender.send(answer.is_ok()).unwrap();
        });
        self.world.tick();

        let is_kept = answer.try_recv().unwrap();
        let expected = if is_kept { LAST_READ.lock().unwrap().clone() } else { before };
        let held = self.world.untyped(id).unwrap().get(position).unwrap();
        assert!(is_same(property, &held, &expected), "{property}: {held:?}, not {expected:?}");
        self.world.destroy(id);
    }
}

fn add_seeds() {
    for (name, bytes) in worlds::property_samples(CODEC.registry().descriptor()) {
        let Some(choice) = PROPERTIES.iter().position(|property| *property == name) else {
            continue;
        };
        // An assignment, an insertion, and the assignment of a table to the first item.
        for edit in [&[0, 0, 1, 1][..], &[0, 1, 7, 0], &[1, 1, 1, 0, 7, 0]] {
            seeds::add(&[&[choice as u8, bytes.len() as u8], &*bytes, edit].concat());
        }
    }
}

libfuzzer_sys::fuzz_target!(init: add_seeds(), |input: &[u8]| {
    let [choice, len, rest @ ..] = input else { return };
    let Some((first_value, edits)) = rest.split_at_checked(usize::from(*len)) else { return };
    GAME.with_borrow_mut(|game| game.check(pick::<&str>(&PROPERTIES, *choice), first_value, edits));
});
