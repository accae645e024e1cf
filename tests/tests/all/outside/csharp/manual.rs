//! The C# that the manual shows.

use std::fs;
use std::path::Path;

use xmldef_build::{Generator, UnityGenerator};

use super::build;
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
    protected Game.Protocol.Entities.Avatar buyer;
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
using Game.Protocol; using Game.Protocol.Chat; using Game.Protocol.Inventory; using Game.Protocol.Movement;";

/// Puts a snippet's directives first, its classes beside it, and its statements in a method.
fn as_file(number: usize, snippet: &str) -> String {
    let [mut directives, mut classes, mut statements] = <[String; 3]>::default();
    let mut is_in_class = false;
    for line in snippet.lines() {
        is_in_class |= line.contains("sealed class ");
        let part = match line.starts_with("using ") && !line.starts_with("using var ") {
            true => &mut directives,
            false if is_in_class => &mut classes,
            false => &mut statements,
        };
        *part += &format!("{line}\n");
        is_in_class &= line != "}";
    }
    let method = format!("async Task Run() {{ await Task.Yield();\n{statements}}}");
    format!(
        "{USINGS}\nnamespace Page{number} {{\n{directives}{classes}class Snippet : Context {{ {method} }} }}"
    )
}

#[test]
#[ignore = "needs .NET, named by DOTNET_ROOT"]
fn its_snippets_compile() {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("csharp-manual");
    let _ = fs::remove_dir_all(&root);
    let example = repository().join("example-game");
    // The routes are the example game's, and the entity is the manual's own.
    let [world] = snippets("docs/entities.md", "xml").try_into().unwrap();
    copy_folder(&example.join("protocol"), &root.join("protocol"));
    write(&root.join("protocol/manual.xml"), world);
    write(&root.join("protocol/manifest.xml"), MANIFEST);
    let descriptor = xmldef_build::load(root.join("protocol/manifest.xml")).unwrap().descriptor;
    UnityGenerator::default().write_to(&descriptor, &root.join("Generated")).unwrap();
    for file in ["nuget.config", "TcpTransport.cs"] {
        fs::copy(example.join("csharp").join(file), root.join(file)).unwrap();
    }
    let properties = "<TargetFramework>net8.0</TargetFramework><LangVersion>9</LangVersion>";
    let project =
        format!("<PropertyGroup>{properties}<NuGetAudit>false</NuGetAudit></PropertyGroup>");
    write(
        &root.join("Manual.csproj"),
        format!("<Project Sdk='Microsoft.NET.Sdk'>{project}</Project>"),
    );
    write(&root.join("Context.cs"), [USINGS, CONTEXT].concat());

    let snippets = snippets("docs/unity.md", "csharp");
    assert!(!snippets.is_empty());
    for (number, snippet) in snippets.iter().enumerate() {
        write(&root.join(format!("Snippet{number}.cs")), as_file(number, snippet));
    }
    build(&root, &root.join("bin"));
}
