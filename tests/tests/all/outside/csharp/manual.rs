//! The C# that the manual and the example show, today's and the last release's.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use xmldef_build::{Generator, UnityGenerator};

use super::tools::{compile, dotnet, scratch};
use crate::outside::released_game::RELEASE;
use crate::outside::{run, workspace_program};
use crate::support::{copy_folder, repository, snippets, write};

/// What the snippets take for granted, from Unity and from the reader's own code.
const CONTEXT: &str = "
public class MonoBehaviour { }
public class GameObject { public T AddComponent<T>() where T : new() => new T(); }
public static class Debug { public static void LogException(Exception error) { } }
public abstract class Context
{
    protected GatewayClient client; protected IXmldefTransport transport; protected XmldefHandlerBase handler;
    protected GameObject gameObject; protected MoveRequest move; protected XmldefBuffer buffer; protected byte[] bytes;
    protected Game.Protocol.Entities.Avatar buyer; protected LoginRequest login;
    protected void Show(int hp) { } protected void Hide() { } protected void Print(string text) { }
    protected void Place((float, float, float) position, (float, float, float) direction) { }
}";

const MANIFEST: &str = r#"
<protocol-manifest name="manual" version="1" packageId="game" codeNamespace="Game.Protocol">
  <module name="common" path="common"/>
  <module name="login" path="login"/>
  <module name="movement" path="movement"/>
  <module name="chat" path="chat"/>
  <module name="inventory" path="inventory"/>
  <module name="world" path="manual.xml"/>
</protocol-manifest>"#;

const USINGS: &str = "
using System; using System.Collections.Concurrent; using System.Threading.Tasks; using Xmldef.Runtime;
using Game.Protocol; using Game.Protocol.Chat; using Game.Protocol.Inventory; using Game.Protocol.Login;
using Game.Protocol.Movement;";

/// Puts a snippet's directives first, its classes beside it, and its statements in a method.
fn as_file(number: usize, snippet: &str) -> String {
    let [mut directives, mut classes, mut statements] = <[String; 3]>::default();
    let mut is_in_class = false;
    for line in snippet.lines() {
        is_in_class |= line.contains("sealed class ");
        let part = if line.starts_with("using ") && !line.starts_with("using var ") {
            &mut directives
        } else if is_in_class {
            &mut classes
        } else {
            &mut statements
        };
        *part += &format!("{line}\n");
        is_in_class &= line != "}";
    }
    let method = format!("async Task Run() {{ await Task.Yield();\n{statements}}}");
    format!(
        "{USINGS}\nnamespace Page{number} {{\n{directives}{classes}class Snippet : Context {{ {method} }} }}"
    )
}

/// Writes the snippets of `page`, and the client of `manifest`, into `folder`.
fn write_snippets(page: &Path, manifest: &Path, folder: &Path) {
    let descriptor = xmldef_build::load(manifest).unwrap().descriptor;
    UnityGenerator::default().write_to(&descriptor, &folder.join("Generated")).unwrap();
    write(&folder.join("Context.cs"), [USINGS, CONTEXT].concat());
    let snippets = snippets(page.to_str().unwrap(), "csharp");
    assert!(!snippets.is_empty());
    for (number, snippet) in snippets.iter().enumerate() {
        write(&folder.join(format!("Snippet{number}.cs")), as_file(number, snippet));
    }
}

/// Runs a console client against today's example game.
fn assert_plays(client: &Path) {
    let mut server = workspace_program("example-game");
    server.current_dir(repository());
    server.args(["serve", "--address", "127.0.0.1:0", "--database", "sqlite::memory:"]);
    let mut server = server.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let address = lines.next().unwrap().unwrap();
    let port = address.rsplit(':').next().unwrap();
    let played = std::panic::catch_unwind(|| run(dotnet().arg(client).arg(port)));
    server.kill().and_then(|()| server.wait()).unwrap();
    let played = played.unwrap();
    for line in [
        "gets WrongPassword",
        "sharp says: is that a ******?",
        "found 1 bread",
        "holds 110 gold",
        "takes 10 damage",
        "sharp reaches level 2",
    ] {
        assert!(played.contains(line), "{played}");
    }
}

#[test]
#[ignore = "needs .NET, named by DOTNET_ROOT"]
fn its_snippets_compile() {
    let root = scratch("csharp-manual");
    // The routes are the example game's, and the entity is the manual's own.
    let [world] = snippets("docs/entities.md", "xml").try_into().unwrap();
    copy_folder(&repository().join("example-game/protocol"), &root.join("protocol"));
    write(&root.join("protocol/manual.xml"), world);
    write(&root.join("protocol/manifest.xml"), MANIFEST);
    write_snippets(Path::new("docs/unity.md"), &root.join("protocol/manifest.xml"), &root);
    compile(&root, &root.join("Manual.dll"), &["-target:library"]);
}

#[test]
#[ignore = "needs .NET, named by DOTNET_ROOT, and runs cargo"]
fn the_example_client_plays_the_example_game() {
    let client = scratch("csharp-example");
    copy_folder(&repository().join("example-game/csharp"), &client);
    let out = client.join("bin");
    run(dotnet().arg("build").arg(&client).args(["--disable-build-servers", "-o"]).arg(&out));
    assert_plays(&out.join("Client.dll"));
}

#[test]
#[ignore = "needs .NET, named by DOTNET_ROOT, git with the project's history, and tar, and runs cargo"]
fn the_released_snippets_compile_and_the_released_client_plays() {
    let root = scratch("csharp-released");
    let archive = root.join("source.tar");
    run(Command::new("git")
        .current_dir(repository())
        .args(["archive", RELEASE, "docs", "example-game", "-o"])
        .arg(&archive));
    run(Command::new("tar").current_dir(&root).arg("xf").arg(&archive));
    let client = root.join("example-game/csharp");
    let protocol = root.join("example-game/protocol");
    let descriptor = xmldef_build::load(protocol.join("manifest.xml")).unwrap().descriptor;
    UnityGenerator::default().write_to(&descriptor, &client.join("generated")).unwrap();
    compile(&client, &root.join("Client.dll"), &[]);
    assert_plays(&root.join("Client.dll"));

    // The entity of the snippets is the manual's own.
    let page = root.join("docs/entities.md");
    let [list, avatar] = snippets(page.to_str().unwrap(), "xml").try_into().unwrap();
    write(&protocol.join("world/entities.xml"), list);
    write(&protocol.join("world/entity_defs/Avatar.def"), avatar);
    let manual = root.join("manual");
    write_snippets(&root.join("docs/unity.md"), &protocol.join("manifest.xml"), &manual);
    fs::copy(client.join("TcpTransport.cs"), manual.join("TcpTransport.cs")).unwrap();
    compile(&manual, &root.join("Manual.dll"), &["-target:library"]);
}
