//! The `xmldef` program.
#![cfg(feature = "cli")]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const MANIFEST: &str = "game/protocol/manifest.xml";
const MESSAGES: &str = "game/protocol/avatar/messages.xml";

/// A folder that holds a new project in `game`.
fn project() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(xmldef(folder.path(), "init game --git https://example.com/xmldef").0, 0);
    folder
}

/// The exit status, standard output and standard error.
fn xmldef(folder: &Path, arguments: &str) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_xmldef"))
        .current_dir(folder)
        .args(arguments.split(' '))
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn read(folder: &TempDir, file: &str) -> String {
    fs::read_to_string(folder.path().join(file)).unwrap()
}

#[test]
fn init_names_its_source_and_overwrites_nothing() {
    let folder = project();
    assert!(
        read(&folder, "game/Cargo.toml")
            .contains(r#"xmldef-rt = { git = "https://example.com/xmldef" }"#)
    );
    fs::write(folder.path().join("game/build.rs"), "mine").unwrap();
    assert_eq!(xmldef(folder.path(), "init game").0, 1);
    assert_eq!(read(&folder, "game/build.rs"), "mine");
    assert_eq!(xmldef(folder.path(), "init other --path game").0, 1);
}

/// The files below `folder`, by their paths from it.
fn files_in(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap() {
        let entry = entry.unwrap();
        let name = PathBuf::from(entry.file_name());
        if entry.path().is_dir() {
            for (path, text) in files_in(&entry.path()) {
                files.insert(name.join(path), text);
            }
        } else {
            files.insert(name, fs::read_to_string(entry.path()).unwrap());
        }
    }
    files
}

/// `tests/starters` builds and runs those files.
#[test]
fn the_server_template_is_written_whole_and_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let init = "init game --template server --git https://example.com/{build}";
    assert_eq!(xmldef(folder.path(), init).0, 0);
    let mut written = files_in(&folder.path().join("game"));
    let cargo_toml = written.remove(Path::new("Cargo.toml")).unwrap();
    let rt =
        r#"xmldef-rt = { git = "https://example.com/{build}", features = ["node", "password"] }"#;
    assert!(cargo_toml.contains(rt) && cargo_toml.contains(r#"name = "game""#), "{cargo_toml}");
    assert!(written.remove(Path::new(".gitignore")).unwrap().contains("game.sqlite"));

    let templates = Path::new(env!("CARGO_MANIFEST_DIR")).join("templates");
    let mut template = files_in(&templates.join("server"));
    template.remove(Path::new("Cargo.toml.in"));
    for name in ["build.rs", "xmldef.xsd"] {
        template
            .insert(name.into(), fs::read_to_string(templates.join("init").join(name)).unwrap());
    }
    assert_eq!(written, template);
    assert_eq!(xmldef(folder.path(), &format!("check {MANIFEST} --deny-warnings")).0, 0);
}

/// `tests/starters/lua` builds and runs those files.
#[test]
fn the_lua_template_is_written_whole_with_types_that_follow_its_schema() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(xmldef(folder.path(), "init game --template lua").0, 0);
    let mut written = files_in(&folder.path().join("game"));
    let mut template = files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("templates/lua-game"));
    template.remove(Path::new("Cargo.toml.in"));
    for (path, text) in &template {
        assert_eq!(written.remove(path).as_ref(), Some(text), "{path:?}");
    }
    let others = [
        ".gitignore",
        "Cargo.toml",
        "scripts/.luarc.json",
        "scripts/.xmldef-files.json",
        "scripts/routes.lua",
        "scripts/types.lua",
        "xmldef.xsd",
    ];
    assert_eq!(Vec::from_iter(written.keys()), others.map(Path::new));

    let entity = r#"<entity name="Mole"><method name="dig" side="cell"/></entity></protocol>"#;
    edit(&folder, "game/protocol/world.xml", "</protocol>", entity);
    let generate = format!("generate lua-stub {MANIFEST} --out game/scripts");
    assert_eq!(xmldef(folder.path(), &format!("{generate} -O stubs=maybe")).0, 2);
    assert_eq!(xmldef(folder.path(), &format!("{generate} -O stubs=false")).0, 0);
    assert!(read(&folder, "game/scripts/types.lua").contains("---@class entities.Mole:"));
    assert!(!folder.path().join("game/scripts/cell/Mole.lua").exists());

    assert_eq!(xmldef(folder.path(), &generate).0, 0);
    assert!(read(&folder, "game/scripts/cell/Mole.lua").contains("function Mole:dig("));
    let avatar = Path::new("scripts/base/Avatar.lua");
    assert_eq!(files_in(&folder.path().join("game"))[avatar], template[avatar]);
}

#[test]
fn init_leaves_a_repository_its_readme_and_knows_its_templates() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("README.md"), "mine").unwrap();
    assert_eq!(xmldef(folder.path(), "init . --template sever").0, 2);
    assert_eq!(xmldef(folder.path(), "init . --template server").0, 0);
    assert_eq!(read(&folder, "README.md"), "mine");
}

#[test]
fn check_points_at_the_fault() {
    let folder = project();
    assert_eq!(xmldef(folder.path(), &format!("check {MANIFEST}")).0, 0);
    let file = "game/protocol/avatar/messages.xml";
    fs::write(folder.path().join(file), read(&folder, file).replace("uint64", "uint46")).unwrap();
    let (status, stdout, stderr) = xmldef(folder.path(), &format!("check {MANIFEST}"));
    assert_eq!((status, &*stdout), (1, ""));
    assert!(
        stderr.contains(&format!("{file}:16:42")) && stderr.contains("did you mean `uint64`?"),
        "{stderr}"
    );
}

#[test]
fn check_fails_for_a_warning_only_if_asked_to() {
    let folder = project();
    assert_eq!(xmldef(folder.path(), &format!("check {MANIFEST} --deny-warnings")).0, 0);
    fs::create_dir(folder.path().join("entity_defs")).unwrap();
    for (file, text) in [
        ("entities.xml", r#"<root><A hasClient="true"/></root>"#),
        ("entity_defs/A.def", "<root><Propreties/></root>"),
    ] {
        fs::write(folder.path().join(file), text).unwrap();
    }
    assert_eq!(xmldef(folder.path(), "check entities.xml").0, 0);
    let (status, stdout, stderr) = xmldef(folder.path(), "check --deny-warnings entities.xml");
    assert_eq!((status, &*stdout), (1, ""));
    assert!(stderr.contains("did you mean `Properties`?"), "{stderr}");
}

#[test]
fn a_compiled_package_is_an_input_like_the_xml() {
    let folder = project();
    assert_eq!(xmldef(folder.path(), &format!("compile {MANIFEST} --out full")).0, 0);
    assert_eq!(
        xmldef(folder.path(), "compile full/descriptor.bin --out client --profile client").0,
        0
    );
    assert!(read(&folder, "full/descriptor.debug.json").contains("on_avatar_move"));
    assert!(!read(&folder, "client/descriptor.debug.json").contains("on_avatar_move"));

    let ids = xmldef(folder.path(), &format!("ids {MANIFEST}")).1;
    assert_eq!(
        Vec::from_iter(ids.lines().nth(1).unwrap().split_whitespace()),
        ["0x1001", "4097", "Avatar.move", "send", "client_to_server"]
    );
    assert_eq!(xmldef(folder.path(), "ids client/descriptor.debug.json").1, ids);
    let json: serde_json::Value =
        serde_json::from_str(&xmldef(folder.path(), "ids full/descriptor.bin --json").1).unwrap();
    assert_eq!(json["routes"][0]["route_id"], 4097);

    assert_eq!(xmldef(folder.path(), "ids full").1, ids);
    fs::remove_file(folder.path().join("client/descriptor.bin")).unwrap();
    assert_eq!(xmldef(folder.path(), "ids client").1, ids);
    assert_eq!(xmldef(folder.path(), &format!("compile {MANIFEST} --out game/protocol")).0, 0);
    for (input, cause) in [("game/protocol", "say whether"), ("game", "no `descriptor.bin`")] {
        let (status, _, error) = xmldef(folder.path(), &format!("ids {input}"));
        assert!(status == 1 && error.contains(cause), "{error}");
    }
}

#[test]
fn generate_takes_the_macros_options() {
    let folder = project();
    let options = "-O serde=true -O derive.avatar=PartialOrd -O map.avatar.Vector3=glam::Vec3 -O runtime=net::rt";
    assert_eq!(
        xmldef(folder.path(), &format!("generate rust {MANIFEST} --out out {options}")).0,
        0
    );
    let source = read(&folder, "out/game.rs");
    assert!(
        ["if_serde!", "PartialOrd", "glam::Vec3", "use net::rt::"]
            .iter()
            .all(|part| source.contains(part)),
        "{source}"
    );
    assert_eq!(xmldef(folder.path(), &format!("generate proto {MANIFEST} --out out")).0, 0);
    assert!(read(&folder, "out/avatar.proto").contains("package game.avatar;"));
}

#[test]
fn the_exit_status_tells_usage_from_input() {
    let folder = project();
    for usage in [
        "frobnicate",
        "check",
        "generate cobol x --out y",
        "generate rust x --out y -O sered=true",
        "generate proto x --out y -O a=b",
    ] {
        assert_eq!(xmldef(folder.path(), usage).0, 2, "{usage}");
    }
    for input in [
        "check missing.xml",
        "check game",
        "check game/build.rs",
        "ids game/protocol/avatar/messages.xml",
    ] {
        assert_eq!(xmldef(folder.path(), input).0, 1, "{input}");
    }
}

/// Runs it with `input`, and returns its status, its output, and its errors.
fn piped(folder: &Path, arguments: &str, input: &[u8]) -> (i32, Vec<u8>, String) {
    fs::write(folder.join("input"), input).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_xmldef"));
    command
        .current_dir(folder)
        .args(arguments.split(' '))
        .stdin(fs::File::open(folder.join("input")).unwrap());
    let output = command.output().unwrap();
    (output.status.code().unwrap(), output.stdout, String::from_utf8(output.stderr).unwrap())
}

#[test]
fn encode_and_decode_are_inverses() {
    let folder = project();
    let run = |command: &str, options: &str, input: &[u8]| {
        piped(folder.path(), &format!("{command} {MANIFEST} {options}"), input)
    };
    let json: Vec<_> =
        "\u{feff}{\r\n\"entity_id\": \"7\" }".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (status, bytes, _) = run("encode", "--type avatar.MoveRequest", &json);
    assert_eq!((status, &bytes[..2]), (0, &b"\x08\x07"[..]));
    let json = run("decode", "--route Avatar.move", &bytes).1;
    assert!(json.starts_with(br#"{"__xmldef_method":"Avatar.move","#));
    for route in ["Avatar.move", "4097", "0x1001", "0X1001"] {
        assert_eq!(run("encode", &format!("--route {route}"), &json).1, bytes);
        assert_eq!(run("decode", &format!("--route {route}"), &bytes).1, json);
    }

    let lines = run("decode", "--type avatar.MoveRequest --hex", b"08 0A\r\n\r\n").1;
    assert_eq!(run("encode", "--type avatar.MoveRequest --hex", &lines).1, b"080a1200\n1200\n");

    for (command, options, input, status, cause) in [
        (
            "decode",
            "--type avatar.MoveRequest --hex",
            "0801\n08",
            1,
            "line 2 of the input: cannot decode avatar.MoveRequest.entity_id",
        ),
        ("encode", "--type MoveRequest", "{}", 1, "did you mean `avatar.MoveRequest`?"),
        ("encode", "--route Avatar.mov", "{}", 1, "did you mean `Avatar.move`?"),
        ("encode", "--route Avatar.move --reply", "{}", 1, "has no reply"),
        ("encode", "--route 0x10", "{}", 1, "no route with the id 16 (0x10)"),
        ("encode", "--route 4294971393", "{}", 1, "is not a route's id"),
        ("encode", "--hex", "{}", 2, "required"),
    ] {
        let (found, _, error) = run(command, options, input.as_bytes());
        assert!(found == status && error.contains(cause), "{error}");
    }
}

#[test]
fn a_unity_client_comes_from_the_descriptor_alone() {
    let folder = project();
    assert_eq!(xmldef(folder.path(), &format!("compile {MANIFEST} --out full")).0, 0);
    let generate = "generate unity-csharp full/descriptor.bin --out Assets -O";
    assert_eq!(xmldef(folder.path(), &format!("{generate} namespace_override=Net")).0, 0);
    assert!(read(&folder, "Assets/Net/GatewayClient.cs").contains("void SendAvatarMove("));
    let (status, _, error) = xmldef(folder.path(), &format!("{generate} dto_styl=struct"));
    assert!(status == 2 && error.contains("did you mean `dto_style`?"), "{error}");
}

#[test]
fn call_learns_the_schema_from_the_server() {
    use xmldef_rt::connection::{Contract, Policy};
    use xmldef_rt::dynamic::DescriptorRegistry;
    use xmldef_rt::lua::{LuaHost, Script};
    use xmldef_rt::tokio::{Router, Server};

    let folder = project();
    let schema = r#"<protocol><struct name="N"><field id="1" name="n" type="uint8"/></struct>
        <message id="1" name="In" direction="c2s" request="N" response="N" error="N"/>
        <message id="2" name="Count" direction="c2s" request="N" item="N" requiresAuth="true"/></protocol>"#;
    fs::write(folder.path().join("game/protocol/avatar/messages.xml"), schema).unwrap();
    let script = "return { xmldef = { bindings = { In = 'enter', Count = 'count' } },
        enter = function(peer, m) if m.n == 0 then return nil, m end peer:authenticate('x') return m end,
        count = function(_, m, items) for n = 1, m.n do items:send({ n = n }) end end }";
    let full = xmldef_build::load(folder.path().join(MANIFEST)).unwrap().descriptor;
    let contract = Contract::from_descriptors(&full, &xmldef_build::client_profile(&full));
    let host = LuaHost::new(&DescriptorRegistry::new(full).unwrap()).unwrap();
    let router = host.start(&Script::text("test", script), Router::new()).unwrap().router();
    let private = Server::for_clients(contract, router).unwrap();
    let public = private.clone().policy(Policy::default().share_descriptor());

    let runtime = tokio::runtime::Runtime::new().unwrap();
    let [tcp, socket, closed] =
        [(); 3].map(|()| runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap());
    let [tcp_at, socket_at, closed_at] =
        [&tcp, &socket, &closed].map(|listener| listener.local_addr().unwrap());
    runtime.spawn(public.serve_tcp(tcp));
    runtime.spawn(public.serve_websocket(socket));
    runtime.spawn(private.serve_tcp(closed));

    for address in [tcp_at.to_string(), format!("ws://{socket_at}")] {
        let (status, output, _) =
            xmldef(folder.path(), &format!(r#"call {address} In {{"n":9}} Count {{"n":2}}"#));
        assert_eq!((status, &*output), (0, "{\"n\":9}\n{\"n\":1}\n{\"n\":2}\n"));
    }
    for (arguments, cause) in [
        (format!("{tcp_at} In {{}}"), "`In` failed with avatar.N {\"n\":0}"),
        (format!("{tcp_at} Count {{}}"), "UNAUTHENTICATED"),
        (format!("{closed_at} In {{}}"), "cannot get the server's descriptor"),
    ] {
        let (status, _, error) = xmldef(folder.path(), &format!("call {arguments}"));
        assert!(status == 1 && error.contains(cause), "{error}");
    }
}

/// Makes `scripts/entities.xml`, whose one entity has these properties.
fn write_entities(folder: &Path, properties: &str) {
    fs::create_dir_all(folder.join("scripts/entity_defs")).unwrap();
    fs::write(folder.join("scripts/entities.xml"), r#"<root><A hasClient="true"/></root>"#)
        .unwrap();
    let definition = format!("<root><Properties>{properties}</Properties></root>");
    fs::write(folder.join("scripts/entity_defs/A.def"), definition).unwrap();
}

const TITLE: &str =
    "<title><Type>STRING</Type><Flags>ALL_CLIENTS</Flags><Persistent>true</Persistent></title>";

#[test]
fn entities_have_ids_tables_and_the_engine_s_bytes() {
    let folder = tempfile::tempdir().unwrap();
    write_entities(folder.path(), TITLE);
    let ids: serde_json::Value =
        serde_json::from_str(&xmldef(folder.path(), "ids scripts/entities.xml --json").1).unwrap();
    assert_eq!(ids["modules"][0]["properties"][0][0], "title");
    assert!(
        xmldef(folder.path(), "ids scripts/entities.xml")
            .1
            .starts_with(&format!("digest {}", ids["md5"].as_str().unwrap()))
    );
    assert!(
        xmldef(folder.path(), "check scripts").2.contains("did you mean `scripts/entities.xml`?")
    );
    let sql = xmldef(folder.path(), "generate sql scripts/entities.xml").1;
    assert!(sql.contains("    \"title\" bytea,\n") && sql.contains("`title` longblob"), "{sql}");

    let run = |verb: &str, input: &str| {
        let arguments = format!("{verb} scripts/entities.xml --member A.title --wire engine --hex");
        piped(folder.path(), &arguments, input.as_bytes())
    };
    let convert = |verb: &str, input: &str| String::from_utf8(run(verb, input).1).unwrap();
    let json = convert("decode", "686900\nbda300\n");
    assert_eq!(json, "\"hi\"\n{\"base64\":\"vaM=\"}\n");
    assert_eq!(convert("encode", &json), "686900\nbda300\n");
    let (status, _, error) = run("decode", "686900ff");
    assert!(status == 1 && error.contains("cannot decode A.title: bytes are left"), "{error}");
}

#[test]
fn diff_exits_with_1_only_for_a_breaking_change() {
    let folder = tempfile::tempdir().unwrap();
    write_entities(folder.path(), TITLE);
    xmldef(folder.path(), "compile scripts/entities.xml --out old");
    write_entities(folder.path(), &(TITLE.replace("title", "rank") + TITLE));
    let (status, output, _) = xmldef(folder.path(), "diff old/descriptor.bin scripts/entities.xml");
    assert!(
        status == 0 && output.contains("[ENGINE_IDS_SHIFTED, hurts the engine's own clients]"),
        "{output}"
    );

    write_entities(folder.path(), &TITLE.replace("STRING", "INT8"));
    let (status, output, _) =
        xmldef(folder.path(), "diff old/descriptor.bin scripts/entities.xml --json");
    let findings = &serde_json::from_str::<serde_json::Value>(&output).unwrap()["findings"];
    assert_eq!(
        (status, &findings[0]["hurts"], &findings[1]["hurts"]),
        (1, &"old_clients".into(), &"stored_rows".into())
    );

    let unread = |new: &str| {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_xmldef"));
        command.current_dir(folder.path()).args(["diff", "old/descriptor.bin", new]).stdout(closed);
        command.output().unwrap().status.code()
    };
    assert_eq!(["scripts/entities.xml", "old/descriptor.bin"].map(unread), [Some(1), Some(0)]);
}

/// A server on loopback, which runs until it is dropped.
struct Served {
    tcp: String,
    websocket: String,
    /// A listener that does not share the descriptor.
    private: String,
    _runtime: tokio::runtime::Runtime,
}

/// Adds an entity and a route between servers to a new project, and serves that.
fn serve(folder: &TempDir) -> Served {
    use xmldef_rt::connection::{Contract, Policy};
    use xmldef_rt::tokio::{Router, Server};

    let secret =
        "<secret><Type>INT8</Type><Flags>BASE</Flags><Persistent>true</Persistent></secret>";
    write_entities(&folder.path().join("game/protocol"), &format!("{TITLE}{secret}"));
    edit(
        folder,
        MANIFEST,
        "</protocol-manifest>",
        r#"<entities path="scripts"/></protocol-manifest>"#,
    );
    let schema = r#"<protocol><struct name="N"><field id="1" name="n" type="uint8"/></struct>
        <message id="1" name="Tell" direction="s2c" request="N"/>
        <message id="2" name="Sync" direction="s2s" request="N"/></protocol>"#;
    fs::write(folder.path().join(MESSAGES), schema).unwrap();

    let full = xmldef_build::load(folder.path().join(MANIFEST)).unwrap().descriptor;
    let contract = Contract::from_descriptors(&full, &xmldef_build::client_profile(&full));
    let private = Server::for_clients(contract, Router::new()).unwrap();
    let public = private.clone().policy(Policy::default().share_descriptor());
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let [tcp, websocket, closed] =
        [(); 3].map(|()| runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap());
    let [tcp_at, websocket_at, closed_at] =
        [&tcp, &websocket, &closed].map(|listener| listener.local_addr().unwrap().to_string());
    runtime.spawn(public.serve_tcp(tcp));
    runtime.spawn(public.serve_websocket(websocket));
    runtime.spawn(private.serve_tcp(closed));
    Served {
        tcp: tcp_at,
        websocket: format!("ws://{websocket_at}"),
        private: closed_at,
        _runtime: runtime,
    }
}

fn edit(folder: &TempDir, file: &str, old: &str, new: &str) {
    let text = read(folder, file);
    assert!(text.contains(old), "{file} has no {old}");
    fs::write(folder.path().join(file), text.replace(old, new)).unwrap();
}

#[test]
fn a_server_is_an_input_like_its_client_profile() {
    let folder = project();
    let served = serve(&folder);
    let run = |arguments: String| xmldef(folder.path(), &arguments);
    assert_eq!(run(format!("compile {MANIFEST} --out client --profile client")).0, 0);
    assert_eq!(run(format!("generate unity-csharp {MANIFEST} --out unity")).0, 0);

    for address in [&served.tcp, &served.websocket] {
        assert_eq!(run(format!("compile {address} --out served")).0, 0);
        assert_eq!(read(&folder, "served/manifest.json"), read(&folder, "client/manifest.json"));
        assert_eq!(run(format!("generate unity-csharp {address} --out updated")).0, 0);
        assert_eq!(
            read(&folder, "updated/.xmldef-files.json"),
            read(&folder, "unity/.xmldef-files.json")
        );
    }
    let address = &served.tcp;
    for command in ["check", "ids"] {
        assert_eq!(run(format!("{command} {address}")), run(format!("{command} client")));
    }
    for target in ["rust", "proto", "lua-stub"] {
        assert_eq!(run(format!("generate {target} {address} --out {target}")).0, 0);
    }
    let decoded =
        piped(folder.path(), &format!("decode {address} --member A.title"), b"\x0a\x02hi");
    assert_eq!(decoded.1, b"\"hi\"\n");
    let encoded = piped(folder.path(), &format!("encode {address} --route 1"), br#"{"n":7}"#);
    assert_eq!(encoded.1, b"\x08\x07");
}

#[test]
fn diff_with_a_server_compares_what_clients_see() {
    let folder = project();
    let served = serve(&folder);
    let address = &served.tcp;
    let diff = |old: &str, new: &str| xmldef(folder.path(), &format!("diff {old} {new}"));
    let definition = "game/protocol/scripts/entity_defs/A.def";
    edit(&folder, definition, "secret", "other");
    edit(&folder, MESSAGES, r#"id="2" name="Sync""#, r#"id="3" name="Sync""#);
    for (status, output, _) in
        [diff(address, MANIFEST), diff(MANIFEST, address), diff(address, address)]
    {
        assert_eq!(status, 0);
        let lines = Vec::from_iter(output.lines());
        assert!(
            matches!(lines[..], [note, "no change is breaking"] if note.contains("cannot show stored data")),
            "{output}"
        );
    }

    edit(&folder, definition, "STRING", "INT8");
    let (status, output, _) = diff(address, &format!("{MANIFEST} --json"));
    let report: serde_json::Value = serde_json::from_str(&output).unwrap();
    assert_eq!(status, 1);
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(report["findings"][0]["rule"], "PROPERTY_TYPE_CHANGED");
    assert!(report["note"].as_str().unwrap().contains("cannot show stored data"));
}

#[test]
fn an_address_that_gives_no_schema_says_why() {
    let folder = project();
    let served = serve(&folder);
    // A socket that is bound but does not listen refuses connections, and keeps its port.
    let deaf = tokio::net::TcpSocket::new_v4().unwrap();
    deaf.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    for (arguments, cause) in [
        (format!("check {}", served.private), "does not share its descriptor"),
        (format!("check {}", deaf.local_addr().unwrap()), "cannot connect"),
        (format!("check {}", served.websocket.replace("ws://", "")), "needs WebSocket, at a ws://"),
        (format!("check http://{}", served.tcp), "has an unknown scheme"),
        ("check 127.0.0.1:77777".into(), "invalid port"),
        ("check manifest.xml:12".into(), "did you mean `manifest.xml`?"),
        (format!("generate sql {}", served.tcp), "cannot show stored data"),
        (format!("compile {} --out full --profile full", served.tcp), "gives a client profile"),
    ] {
        let (status, _, error) = xmldef(folder.path(), &arguments);
        assert!(status == 1 && error.contains(cause), "{arguments}: {error}");
    }
}

#[test]
#[cfg(unix)]
fn a_path_that_looks_like_an_address_is_read_if_it_exists() {
    let folder = project();
    assert_eq!(xmldef(folder.path(), &format!("compile {MANIFEST} --out 127.0.0.1:0")).0, 0);
    let (status, _, warning) = xmldef(folder.path(), "check 127.0.0.1:0");
    assert!(status == 0 && warning.contains("no server is asked"), "{warning}");
    assert_eq!(xmldef(folder.path(), "check ./127.0.0.1:0").2, "");
}

#[test]
fn import_writes_a_schema_and_names_what_it_leaves_out() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("shared")).unwrap();
    fs::write(folder.path().join("shared/item.proto"), "message Item {}").unwrap();
    let shop = "import 'item.proto';\nservice Shop { rpc Sell(stream Item) returns (Item); }";
    fs::write(folder.path().join("shop.proto"), shop).unwrap();

    let (status, _, errors) = xmldef(folder.path(), "import proto shop.proto --out protocol");
    assert_eq!(status, 1);
    assert!(errors.contains("cannot find `item.proto`"), "{errors}");

    let (status, _, errors) =
        xmldef(folder.path(), "import proto shop.proto -I shared --out protocol");
    assert_eq!(status, 0);
    assert!(errors.contains("`Shop.Sell` is not carried") && errors.contains("shop.proto:2:16"));
    assert_eq!(xmldef(folder.path(), "check protocol/manifest.xml --deny-warnings").0, 0);
}

/// A new project whose module has a native entity, and with `is_mixed` an engine's too.
fn native_project(is_mixed: bool) -> TempDir {
    let folder = project();
    let hero = r#"
        <struct name="Nothing"/>
        <struct name="Receipt"><field id="1" name="price" type="uint32"/></struct>
        <enum name="Refusal"><item name="Poor" value="1"/></enum>
        <message id="99" name="Ask" direction="c2s" request="Nothing" response="Receipt" error="Refusal"/>
        <component name="Combat"><property name="hp" type="uint32" side="cell" visible="all"/></component>
        <entity name="Hero">
          <slot name="combat" type="Combat"/>
          <property name="secret" type="bool" side="base"/>
          <property name="bag" type="map[string,entity[Hero]]" side="base" visible="owner"/>
          <method name="buy" side="base" callers="owner" response="Receipt" error="Refusal">
            <field id="2" name="item" type="string"/>
          </method>
          <method name="onWave" side="client"/>
        </entity>
        </protocol>"#;
    let messages = read(&folder, MESSAGES).replace("</protocol>", hero);
    fs::write(folder.path().join(MESSAGES), messages).unwrap();
    if is_mixed {
        write_entities(&folder.path().join("game/protocol"), TITLE);
        let manifest = read(&folder, MANIFEST)
            .replace("</protocol-", r#"<entities path="scripts"/></protocol-"#);
        fs::write(folder.path().join(MANIFEST), manifest).unwrap();
    }
    folder
}

#[test]
fn ids_shows_the_numbers_of_native_entities() {
    let members = "
  property          0  bag
  property          1  combat.hp
  client method     0  onWave
  exposed method    0  base.buy
";
    let folder = native_project(false);
    let ids = xmldef(folder.path(), &format!("ids {MANIFEST}")).1;
    assert!(ids.ends_with(&format!("\nHero (type 0){members}")) && !ids.contains("utype"), "{ids}");
    xmldef(folder.path(), &format!("compile {MANIFEST} --out client --profile client"));
    assert_eq!(xmldef(folder.path(), "ids client").1, ids);

    let folder = native_project(true);
    let ids = xmldef(folder.path(), &format!("ids {MANIFEST}")).1;
    assert!(ids.contains(&format!("\nHero (type 1){members}")), "{ids}");
    assert_eq!(ids.matches("utype").count(), 1, "{ids}");
    let json = xmldef(folder.path(), &format!("ids {MANIFEST} --json")).1;
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let hero = serde_json::json!({
        "type": 1,
        "name": "Hero",
        "properties": ["bag", "combat.hp"],
        "client_methods": ["onWave"],
        "exposed_methods": ["base.buy"],
    });
    assert_eq!(json["replication"][1], hero);
    assert!(json["md5"].is_string());
}

#[test]
fn native_members_are_converted_but_never_as_an_engine_s() {
    for is_mixed in [false, true] {
        let folder = native_project(is_mixed);
        let run = |verb: &str, options: &str, input: &str| {
            let arguments = format!("{verb} {MANIFEST} --hex {options}");
            let (status, output, error) = piped(folder.path(), &arguments, input.as_bytes());
            (status, String::from_utf8(output).unwrap() + &error)
        };
        for (options, json, hex) in [
            ("--member Hero.bag", r#"{"a":7}"#, "0a050a01611007"),
            ("--member Combat.hp", "5", "0805"),
            ("--member Hero.base.buy", r#"{"item":"a"}"#, "120161"),
            ("--member Hero.base.buy --reply", r#"{"price":3}"#, "0803"),
            ("--member Hero.base.buy --error", r#""Poor""#, "0801"),
            ("--route Ask --error", r#""Poor""#, "0801"),
        ] {
            assert_eq!(run("encode", options, json), (0, format!("{hex}\n")));
            assert_eq!(run("decode", options, hex), (0, format!("{json}\n")));
        }
        for (options, cause) in [
            ("--member Hero.bag --wire engine", "a module declares `Hero.bag`"),
            ("--member Hero.client.onWave --wire engine", "no engine encodes it"),
            ("--type avatar.Nothing --wire engine", "no engine encodes it"),
            ("--member Hero.bag --reply", "`Hero.bag` declares no `response`"),
            ("--member Hero.client.onWave --error", "declares no `error`"),
            ("--member Hero.base.buyy --reply", "did you mean `Hero.base.buy`?"),
        ] {
            let (status, output) = run("decode", options, "00");
            assert!(status == 1 && output.contains(cause), "{output}");
        }
    }
}
