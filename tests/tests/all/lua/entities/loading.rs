//! The files of a game, and their faults.

use super::*;
use crate::support::write;

fn faults_of(scripts: Scripts) -> Vec<String> {
    scripts.install(&mut new_world(), game::DESCRIPTOR).unwrap_err().faults().to_vec()
}

#[test]
fn the_start_lists_every_fault_with_its_file_and_line() {
    let base = "local Hero = {}\nfunction Hero:run() end\nfunction Hero:stwo() end\nfunction Hero:craeted() end\nreturn Hero";
    let cell = "local Hero = { act = print, each_tick = 5 }\nfunction Hero:onEnterTrap() end\nfunction Hero:onLinkLost() end\nreturn Hero";
    let others = [
        ("base/Hero.lua", base),
        ("cell/Hero.lua", cell),
        ("cell/Beast.lua", "local Beast = {}\n\nBeast.x = = 1"),
        ("cell/Cub.lua", "local Cub = {}\nfunction Cub:growl() end"),
        ("cell/Wolff.lua", "return {}"),
        ("base/Wolf.lua", "return {}"),
        ("components/Combat.lua", "return {}"),
        ("base/Bank.lua", "return {}"),
        ("data/later.lua", "\nreturn ("),
        (
            "main.lua",
            "local main = { singletons = { 'Bnak' } }\nfunction main.startd() end\nreturn main",
        ),
        ("handlers.lua", "\n\nlocal prices = require('nowhere')"),
    ];
    let mut texts = files(&others);
    texts.retain(|(name, _)| name != "cell/components/Combat.lua");
    let faults = faults_of(Scripts::texts(texts));
    let expected = [
        "cell/Beast.lua:3: unexpected symbol",
        "data/later.lua:2: unexpected symbol",
        "base/Bank.lua:1: `Bank.base` has a Rust behaviour too",
        "cell/components/Combat.lua: there is no such file, and `Combat.cell` has no Rust behaviour, but it declares `hurt`",
        "cell/Cub.lua:2: it must end by returning its table",
        "base/Hero.lua:4: `craeted` is no hook, and nothing calls it; did you mean `created`?",
        "base/Hero.lua:5: `Hero.base.post` is declared, but has no function",
        "base/Hero.lua:3: `Hero.base.stow` is declared, but has no function; is `stwo` meant to be it?",
        "cell/Hero.lua:2: `onEnterTrap` is no hook, and nothing calls it; did you mean `entered_trigger`?",
        "cell/Hero.lua:3: `onLinkLost` is no hook, and nothing calls it; did you mean `link_lost`?",
        "cell/Hero.lua:4: the hook `each_tick` is no function",
        "main.lua:2: `startd` is no hook, and nothing calls it; did you mean `started`?",
        "main.lua:3: the schema has no entity `Bnak`; did you mean `Bank`?",
        "handlers.lua:3: module 'nowhere' not found",
        "base/Wolf.lua:1: the schema has no such part, and no script requires it as it loads; did you mean `cell/Wolf`?",
        "cell/Wolff.lua:1: the schema has no such part, and no script requires it as it loads; did you mean `cell/Wolf`?",
        "components/Combat.lua:1: the schema has no such part, and no script requires it as it loads; did you mean `cell/components/Combat`?",
    ];
    for start in expected {
        assert!(faults.iter().any(|fault| fault.starts_with(start)), "{start}: {faults:#?}");
    }
    assert_eq!(faults.len(), expected.len(), "{faults:#?}");
}

#[test]
fn a_helper_is_no_fault_if_its_name_is_near_a_hook_or_its_file_is_beside_a_part() {
    let wolf = "local Wolf = { howl = require('cell.sounds').howl }
        function Wolf:crafted() end
        function Wolf:created() self:crafted() end
        return Wolf";
    let mut game =
        Game::with(&[("cell/Wolf.lua", wolf), ("cell/sounds.lua", "return { howl = print }")]);
    assert_eq!(game.run("return require('cell.Sounds') == require('cell/sounds')"), "true");
}

#[test]
fn modules_that_require_each_other_are_a_fault() {
    let others = [
        ("cell/Wolf.lua", "return require('pack')"),
        ("pack.lua", "\nlocal wolf = require('cell.Wolf')"),
    ];
    let faults = faults_of(Scripts::texts(files(&others)));
    assert_eq!(
        faults,
        ["pack.lua:2: cell/Wolf.lua requires itself, directly or through other modules"]
    );
}

#[test]
fn files_load_as_people_save_them() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let namings: [fn(&str) -> String; 2] = [str::to_uppercase, str::to_lowercase];
    for (encode, rename) in encodings.iter().zip(namings.iter().cycle()) {
        let folder = tempfile::Builder::new().prefix("my game.").tempdir().unwrap();
        for (name, text) in files(&[("data/words.lua", "return [[é\n龍]]")]) {
            write(&folder.path().join(rename(&name)), encode(&text));
        }
        write(&folder.path().join("base/._Hero.lua"), [0, 5, 22, 7]);
        write(&folder.path().join("base/Hero.lua.bak"), "(");
        let mut game = Game::of(patient(Scripts::folder(folder.path())));
        assert_eq!(
            game.run("self.combat.cell:hurt{ damage = 1 }; return require('words')"),
            "é\n龍"
        );
        assert_eq!(game.values().combat.cell.hp, 99);
    }
}

#[test]
fn a_file_that_is_ambiguous_or_unreadable_is_named_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files(&[]) {
        write(&folder.path().join(name), text);
    }
    write(&folder.path().join("cell/Wolf.lua"), b"return { name = 'Lo\xfbp' }");
    write(
        &folder.path().join("wide.lua"),
        Vec::from_iter("return 1".encode_utf16().flat_map(u16::to_le_bytes)),
    );
    let expected = [
        "cell/Wolf.lua: it is not valid UTF-8; save it as UTF-8",
        "wide.lua: it looks like UTF-16 with no byte order mark; save it as UTF-8",
    ];
    assert_eq!(faults_of(Scripts::folder(folder.path())), expected);

    let twins = faults_of(Scripts::texts(files(&[("base/hero.lua", BASE)])));
    assert_eq!(twins, ["base/hero.lua: it differs from base/Hero.lua only in letter case"]);
    let missing = faults_of(Scripts::folder(folder.path().join("nowhere")));
    assert!(missing[0].contains("nowhere"), "{missing:?}");
}

#[test]
fn a_fault_has_its_line_and_its_cause_however_the_file_was_typed() {
    let others = [
        ("cell/Cub.lua", "#!/usr/bin/env lua\rlocal Cub = {}\rfunction Cub:growl() end"),
        ("data/words.lua", "\r\nreturn “word”"),
    ];
    let faults = faults_of(Scripts::texts(files(&others)));
    let [words, cub] = &faults[..] else { panic!("{faults:#?}") };
    assert!(
        words.starts_with("data/words.lua:2: unexpected symbol near a character outside"),
        "{words}"
    );
    assert!(cub.starts_with("cell/Cub.lua:3: it must end by returning its table"), "{cub}");
}
