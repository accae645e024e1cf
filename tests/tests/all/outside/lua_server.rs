//! The Lua language server finds nothing wrong with our Lua, and finds the mistakes that the types should show.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;
use xmldef_build::{Generator, LuaStubGenerator};

use super::variable;
use crate::support::{copy_folder, repository, test_schema, write};

/// Each warning or error in `folder`, as its file's name and its code.
fn findings(folder: &Path) -> Vec<String> {
    let scratch = tempfile::tempdir().unwrap();
    let report = scratch.path().join("report.json");
    let mut command = Command::new(variable("XMLDEF_LUA_SERVER"));
    command.arg("--check").arg(folder).args(["--checklevel=Warning", "--check_format=json"]);
    command.arg("--check_out_path").arg(&report);
    command.arg("--logpath").arg(scratch.path()).arg("--metapath").arg(scratch.path());
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("Diagnosis complete"), "{output:?}");

    let mut findings = Vec::new();
    let report: serde_json::Value = serde_json::from_slice(&fs::read(report).unwrap()).unwrap();
    for (file, diagnostics) in report.as_object().into_iter().flatten() {
        for diagnostic in diagnostics.as_array().unwrap() {
            eprintln!("{file}:{}: {}", diagnostic["range"]["start"]["line"], diagnostic["message"]);
            let name = file.rsplit('/').next().unwrap();
            findings.push(format!("{name} {}", diagnostic["code"].as_str().unwrap()));
        }
    }
    assert_eq!(output.status.success(), findings.is_empty(), "{output:?}");
    findings.sort();
    findings
}

/// A copy of the scripts of the game in this folder of the repository, with their types.
fn scripts_of(game: &str) -> TempDir {
    let game = repository().join(game);
    let folder = tempfile::tempdir().unwrap();
    copy_folder(&game.join("scripts"), folder.path());
    let descriptor = xmldef_build::load(game.join("protocol/manifest.xml")).unwrap().descriptor;
    LuaStubGenerator::default().without_stubs().write_to(&descriptor, folder.path()).unwrap();
    folder
}

#[test]
#[ignore = "needs lua-language-server"]
fn the_scripts_of_the_example_and_the_template_are_clean() {
    for game in ["example-game", "xmldef-build/templates/lua-game"] {
        assert_eq!(findings(scripts_of(game).path()), [""; 0], "{game}");
    }
}

#[test]
#[ignore = "needs lua-language-server"]
fn the_run_time_s_own_lua_is_clean() {
    assert_eq!(findings(&repository().join("xmldef-rt/src")), [""; 0]);
}

#[test]
#[ignore = "needs lua-language-server"]
fn the_stubs_of_native_and_engine_definitions_are_clean() {
    for name in ["guild", "mixed", "keep"] {
        let folder = tempfile::tempdir().unwrap();
        LuaStubGenerator::default().write_to(&test_schema(name), folder.path()).unwrap();
        assert_eq!(findings(folder.path()), [""; 0], "{name}");
    }
}

#[test]
#[ignore = "needs lua-language-server"]
fn the_types_show_a_script_s_mistakes() {
    let folder = scripts_of("example-game");
    let mistakes = [
        ("argument", "monster.cell:bite{ prey = 'Ann' }", "assign-type-mismatch"),
        ("component", "print(monster.combat.health)", "undefined-field"),
        ("created", "print(xmldef.create('Monster').knid)", "undefined-field"),
        ("function", "monster:move_to(1, 2)", "missing-parameter"),
        ("method", "monster.cell:bark{}", "undefined-field"),
        ("value", "monster.kind = 5", "assign-type-mismatch"),
    ];
    for (name, code, _) in mistakes {
        let script =
            format!("---@param monster entities.Monster\nreturn function(monster) {code} end");
        write(&folder.path().join(format!("{name}.lua")), script);
    }
    assert_eq!(
        findings(folder.path()),
        mistakes.map(|(name, _, code)| format!("{name}.lua {code}"))
    );
}
