//! The checks on a script, and its files.

use xmldef_rt::lua::Script;
use xmldef_rt::tokio::{Router, Server};
use xmldef_tests::net::{handlers, routes};

use super::{arena_script, host};
use crate::connection::{echo, join};
use crate::support::write;

fn faults(script: &Script, rust: Router) -> Vec<String> {
    host().start(script, rust).unwrap_err().faults().to_vec()
}

#[test]
fn every_fault_is_listed() {
    let script = arena_script(
        "local bindings = M.xmldef.bindings
        bindings['Arena.login'] = nil
        bindings['Arena.blob'] = 'blub'
        bindings['Arena.ecco'] = 'echo'
        bindings['Cluster.load'] = 'other'
        function M.other() end
        M.note = M.echo",
    );
    let rust = Router::new().on_call(routes::ArenaWhoami, |_, text| async { Ok(text) });
    assert_eq!(
        faults(&script, rust),
        [
            "`Arena.blob` is bound to `M.blub`, which is nil, not a function; did you mean `blob`?",
            "`Arena.ecco` is bound, but is no method of the schema; did you mean `Arena.echo`?",
            "`M.note` handles both `Arena.echo`, a call of arena.Text, and `Arena.note`, a send of arena.Text",
            "`Arena.whoami` is bound, but has a Rust handler too",
            "`Cluster.load` is bound, but never arrives here: it is server_to_server",
            "`Arena.login` has no handler; add `[\"Arena.login\"] = \"on_arena_login\"` to the bindings",
        ]
    );
}

#[test]
fn a_function_may_serve_methods_that_are_alike() {
    let start = |code| host().start(&arena_script(code), <Router>::new());
    assert!(start("M.login = M.echo").is_ok());
    assert!(start("M.blob = M.echo").unwrap_err().faults()[0].contains("a call of arena.Number"));
}

#[test]
fn a_script_that_is_no_module_says_why() {
    for (source, cause) in [
        ("local M = {}", "end it with `return M`"),
        ("return {}", "no table `M.xmldef.bindings`"),
        ("\nreturn {", "x.lua:2:"),
        ("error('boom')", "x.lua:1: boom"),
        ("return { xmldef = { bindings = { 'Arena.echo' } } }", "but one is `[1] = string`"),
    ] {
        let faults = faults(&Script::text("x.lua", source), Router::new());
        assert!(faults[0].contains(cause), "{faults:?}");
    }
}

#[tokio::test]
async fn files_load_however_they_were_saved_and_modules_reload() {
    let folder = tempfile::tempdir().unwrap();
    let main = folder.path().join("脚本 a/main.lua");
    let module = folder.path().join("脚本 a/lib/word.lua");
    let source = "local M = { xmldef = { bindings = {} } }\r\n\
        for _, name in ipairs { 'login', 'whoami', 'echo', 'note', 'count', 'blob' } do\r\n\
        M.xmldef.bindings['Arena.' .. name] = name\r\n\
        M[name] = function() return { text = require('lib.word') .. require('string').rep('!', 2) } end end return M";
    write(&main, format!("\u{feff}{source}"));
    write(&module, "return '勇'");
    let handlers = host().start(&Script::file(&main), Router::new()).unwrap();
    let peer = join(&Server::for_clients(handlers::contract(), handlers.router()).unwrap()).await;
    assert_eq!(echo(&peer, "").await.unwrap(), "勇!!");

    write(
        &module,
        "\u{feff}return '者'".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    handlers.reload(&Script::file(&main)).unwrap();
    assert_eq!(echo(&peer, "").await.unwrap(), "者!!");

    write(&main, b"return '\xd3\xc2\xff'");
    assert!(
        handlers.reload(&Script::file(&main)).unwrap_err().to_string().contains("not valid UTF-8")
    );
}

#[test]
fn a_module_is_found_in_any_letter_case_and_may_name_its_interpreter() {
    let folder = tempfile::tempdir().unwrap();
    let main = folder.path().join("main.lua");
    write(&main, "#!/usr/bin/env lua\rerror(require('lib.words') .. require('Shop'))");
    write(&folder.path().join("Lib/Words.LUA"), "#!/usr/bin/env lua\r\nreturn 'a'");
    write(&folder.path().join("shop/Init.lua"), "return 'b'");
    let faults = faults(&Script::file(&main), Router::new());
    assert!(faults[0].contains("main.lua:2: ab"), "{faults:?}");
}

#[test]
fn a_character_that_no_editor_shows_is_named() {
    for (source, cause) in [
        (
            "\nreturn\u{a0}{}",
            "x.lua:2: unexpected symbol near a character outside ASCII, such as a no-break",
        ),
        ("local M = {}\n\u{1a}", "x.lua:2: unexpected symbol near a control character"),
        ("\u{1b}[32mreturn {}", "it starts with an escape"),
        ("r\0e\0t\0u\0r\0n\0", "it looks like UTF-16 with no byte order mark"),
    ] {
        let faults = faults(&Script::text("x.lua", source), Router::new());
        assert!(faults[0].contains(cause), "{faults:?}");
    }
}
