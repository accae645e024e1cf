//! The C# client on a real node: each transport, each way of being pumped, and resuming.

use std::path::Path;
use std::process::Command;

use tokio::net::TcpListener;
use xmldef_rt::node::Node;
use xmldef_rt::tokio::Server;

use super::testee::{ROOT, mono};
use super::tools::dotnet;
use super::{assert_checks_pass, testees};
use crate::connection::tls::Authority;
use crate::node::game::{Log, add, real_node, server};
use crate::outside::{run, variable};

async fn start() -> Node {
    // The node's clock should not run while the testee is built.
    testees(&[]);
    let node = real_node("sqlite::memory:", &Log::default()).await;
    for name in ["Ann", "Bob", "Cy"] {
        add(&node, name, 0).await.unwrap();
    }
    node
}

async fn listen(server: &Server, host: &str) -> String {
    let listener = TcpListener::bind((host, 0)).await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(server.serve(listener));
    port.to_string()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO"]
async fn it_resumes_its_session_in_unity_and_outside() {
    let node = start().await;
    let port = listen(&server(&node), "127.0.0.1").await;
    assert_checks_pass(&["session", &port]);
    assert_checks_pass(&["console", &port]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO, and IPv6 on the loopback"]
async fn it_dials_ipv4_and_ipv6_by_name_and_by_number() {
    let node = start().await;
    let ipv4 = listen(&server(&node), "127.0.0.1").await;
    let ipv6 = listen(&server(&node), "::1").await;
    for (scheme, checks) in [("tcp", "dial"), ("ws", "dial-with-pool")] {
        assert_checks_pass(&[
            checks,
            &format!("{scheme}://127.0.0.1:{ipv4}"),
            &format!(" {}://localhost:{ipv4}/", scheme.to_uppercase()),
            &format!("{scheme}://[::1]:{ipv6}"),
        ]);
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO"]
async fn it_verifies_a_server_s_certificate() {
    let node = start().await;
    let trusted = Authority::new();
    let stranger = Authority::new();
    let mut urls = Vec::new();
    for (mark, authority, name) in [
        ("", &trusted, "localhost"),
        ("!", &trusted, "another.example"),
        ("!", &stranger, "localhost"),
    ] {
        authority.issue(name, 4000);
        let port = listen(&server(&node).tls(authority.certificate()), "127.0.0.1").await;
        urls.extend(["tls", "wss"].map(|scheme| format!("{mark}{scheme}://localhost:{port}")));
    }

    // .NET reads the file, and Mono a store in the user's settings.
    let home = tempfile::tempdir().unwrap();
    let root = trusted.path("root.pem");
    let trust =
        [("SSL_CERT_FILE", &*root), ("HOME", home.path()), ("XDG_CONFIG_HOME", home.path())];
    let importer = Path::new(&variable("XMLDEF_MONO")).join("lib/mono/4.5/cert-sync.exe");
    run(mono().envs(trust).arg(importer).arg("--user").arg(&root));
    // Mono's own TLS library needs the JIT.
    for mut runtime in [dotnet(), mono()] {
        runtime.envs(trust).arg(ROOT.join("out/Testee.dll")).arg("dial-with-pool");
        assert!(run(runtime.args(&urls)).contains("all checks passed"));
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs .NET, Mono, Node, Chromium, and the packages named by XMLDEF_NODE_MODULES"]
async fn its_jslib_carries_a_session_in_chromium() {
    let node = start().await;
    let port = listen(&server(&node), "127.0.0.1").await;
    let [_, testee] = testees(&["web-session", &port]);
    let chromium = run(Command::new("sh").args(["-c", "command -v chromium"]));
    let output = run(Command::new("node")
        .envs(testee.get_envs().map(|(key, value)| (key, value.unwrap())))
        .arg(ROOT.join("Browser/page.mjs"))
        .arg(chromium.trim())
        .arg(ROOT.join("Generated/Tests.Web/Runtime/Transports/Tests.Web.jslib"))
        .arg(testee.get_program())
        .args(testee.get_args()));
    assert!(output.contains("all checks passed"));
}
