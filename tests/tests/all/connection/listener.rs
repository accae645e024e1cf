//! One port for plain frames and WebSocket, and who a client is behind a proxy.

use std::time::Duration;

use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::http::HeaderValue;

use super::*;

pub async fn listen(server: &Server) -> SocketAddr {
    let (listener, address) = loopback().await;
    tokio::spawn(server.serve(listener));
    address
}

/// A server that trusts `proxies`, and the address of each client that it admits.
pub fn behind(proxies: &[&str]) -> (Server, mpsc::UnboundedReceiver<String>) {
    let (sender, addresses) = mpsc::unbounded_channel();
    let networks = proxies.iter().map(|network| network.parse().unwrap());
    let server = arena().1.trust_proxies(networks).on_connect(move |peer| {
        sender.send(peer.address().unwrap().to_string()).unwrap();
    });
    (server, addresses)
}

pub async fn dial_with(address: SocketAddr, first_bytes: &[u8]) -> TcpStream {
    let mut stream = TcpStream::connect(address).await.unwrap();
    stream.write_all(first_bytes).await.unwrap();
    stream
}

/// Shakes hands over a WebSocket whose upgrade has these headers, and says whether that worked.
async fn upgrade(stream: TcpStream, headers: &[(&'static str, &str)]) -> bool {
    use futures_util::{SinkExt, StreamExt};

    let mut request = "ws://localhost/".into_client_request().unwrap();
    for (name, value) in headers {
        request.headers_mut().append(*name, HeaderValue::from_str(value).unwrap());
    }
    let Ok((mut socket, _)) = tokio_tungstenite::client_async(request, stream).await else {
        return false;
    };
    let now = std::time::Instant::now();
    let mut hello = Vec::new();
    Session::connect(&handlers::contract(), Role::Server, Settings::default(), &[], now)
        .take_output(&mut hello);
    socket.send(Message::binary(hello)).await.unwrap();
    socket.next().await.unwrap().is_ok()
}

const TEXT_HEADER: &[u8] = b"PROXY TCP4 203.0.113.7 192.0.2.1 4711 7777\r\n";

fn binary_header(command: u8) -> Vec<u8> {
    let ends = [203, 0, 113, 8, 192, 0, 2, 1, 0x12, 0x67, 0x1e, 0x61];
    let padding = [4, 0, 1, 0];
    [&b"\r\n\r\n\0\r\nQUIT\n"[..], &[0x20 | command, 0x11, 0, 16], &ends, &padding].concat()
}

#[tokio::test]
async fn one_port_takes_each_form_of_address() {
    let address = listen(&arena().1).await;
    for form in ["{}", " tcp://{}/\n", "ws://{}", "WS://{}/play?room=1"] {
        let peer = client().connect_url(&form.replace("{}", &address.to_string())).await.unwrap();
        assert_eq!(echo(&peer, "hi").await.unwrap(), "hi");
        assert_eq!(peer.address(), Some(address));
    }
}

#[tokio::test]
async fn an_address_that_is_malformed_says_how() {
    for (address, cause) in [
        ("127.0.0.1", "has no port"),
        ("ws://127.0.0.1:77777", "has an invalid port"),
        ("https://127.0.0.1:1", "has an unknown scheme"),
        ("tls://127.0.0.1:1/play", "has a path"),
        ("ws://ann:secret@127.0.0.1:1", "`…@127.0.0.1:1` has a user's name"),
        ("", "is malformed"),
    ] {
        let status = client().connect_url(address).await.unwrap_err();
        assert!(status.code() == Code::NOT_SENT && status.message().contains(cause), "{status}");
    }
}

#[tokio::test]
async fn a_url_that_is_not_for_websocket_is_refused_without_its_password() {
    let status = client().connect_websocket("https://ann:secret@127.0.0.1:1").await.unwrap_err();
    assert_eq!(status.message(), "cannot connect: `…@127.0.0.1:1` is not a ws:// or wss:// URL");
}

#[tokio::test]
async fn a_full_server_says_so_in_either_framing() {
    let server = arena().1.settings(settings(|settings| settings.max_connections = 1));
    let address = listen(&server).await;
    let player = client().connect_tcp(address).await.unwrap();
    player.call::<routes::ArenaLogin>(&text("ann")).await.unwrap();
    for url in [format!("{address}"), format!("ws://{address}")] {
        assert_eq!(client().connect_url(&url).await.unwrap_err().code(), Code::REFUSED);
    }
}

#[tokio::test]
async fn a_shutdown_does_not_wait_for_a_connection_that_has_said_nothing() {
    let server = arena().1;
    let address = listen(&server).await;
    let _mute = dial_with(address, b"GE").await;
    drop(client().connect_tcp(address).await.unwrap());
    let shutdown = server.shutdown(Duration::from_secs(3600));
    tokio::time::timeout(Duration::from_secs(9), shutdown).await.unwrap();
}

#[tokio::test]
async fn a_trusted_proxy_names_its_client_in_a_proxy_header() {
    let (server, mut addresses) = behind(&["127.0.0.0/8"]);
    let address = listen(&server).await;
    for (header, expected) in [
        (TEXT_HEADER, "203.0.113.7:4711"),
        (b"PROXY TCP6 2001:db8::7 2001:db8::1 4711 7777\r\n", "[2001:db8::7]:4711"),
        (&binary_header(1), "203.0.113.8:4711"),
        (&binary_header(0), "127.0.0.1:"),
        (b"PROXY UNKNOWN\r\n", "127.0.0.1:"),
        (b"", "127.0.0.1:"),
    ] {
        let peer = client().connect(dial_with(address, header).await).await.unwrap();
        assert_eq!(echo(&peer, "hi").await.unwrap(), "hi");
        let seen = addresses.recv().await.unwrap();
        assert!(seen.starts_with(expected), "{seen} is not {expected}");
    }
    for header in [
        &b"PROXY TCP4 nobody 192.0.2.1 1 2\r\n"[..],
        &[&b"PROXY "[..], &[b'x'; 200]].concat(),
        b"\r\n\r\n\0\r\nQUIT\n\x21\x11\xff\xff",
    ] {
        let status = client().connect(dial_with(address, header).await).await.unwrap_err();
        assert_eq!(status.code(), Code::CONNECTION_LOST);
    }
}

#[tokio::test]
async fn a_websocket_s_client_is_the_rightmost_address_that_is_not_trusted() {
    const LEGACY: &str = "x-forwarded-for";
    const STANDARD: &str = "forwarded";
    let (server, mut addresses) = behind(&["127.0.0.1", "10.0.0.0/8"]);
    let address = listen(&server).await;
    let cases: &[(&[(&str, &str)], &str)] = &[
        (&[(LEGACY, "192.0.2.66, 203.0.113.7, 10.1.1.1")], "203.0.113.7:0"),
        (&[(LEGACY, "192.0.2.66"), (LEGACY, "2001:db8::7")], "[2001:db8::7]:0"),
        (&[(LEGACY, "203.0.113.7:4711,::ffff:10.1.1.1")], "203.0.113.7:4711"),
        (&[(LEGACY, "192.0.2.66, unknown, 10.1.1.1")], "10.1.1.1:0"),
        (&[(STANDARD, r#"for=192.0.2.66, proto=https;For="[2001:db8::7]:1""#)], "[2001:db8::7]:1"),
        (&[(STANDARD, r#"for=192.0.2.66;by=", for="203.0.113.7:_x""#)], "203.0.113.7:0"),
        (&[(STANDARD, r#"for=203.0.113.7;host="\",for=192.0.2.66;a=""#)], "203.0.113.7:0"),
        (&[(STANDARD, "for=203.0.113.7"), (LEGACY, "203.0.113.7")], "203.0.113.7:0"),
        (&[], "127.0.0.1:"),
    ];
    for (headers, expected) in cases {
        assert!(upgrade(dial_with(address, b"").await, headers).await, "{headers:?}");
        let seen = addresses.recv().await.unwrap();
        assert!(seen.starts_with(expected), "{headers:?} gave {seen}");
    }
    let at_odds = [(STANDARD, "for=192.0.2.66"), (LEGACY, "203.0.113.7")];
    assert!(!upgrade(dial_with(address, b"").await, &at_odds).await);
}

#[tokio::test]
async fn nobody_else_is_believed() {
    let forged = [("x-forwarded-for", "192.0.2.66")];
    for proxies in [&[][..], &["10.0.0.0/8"]] {
        let (server, mut addresses) = behind(proxies);
        let address = listen(&server).await;
        assert!(client().connect(dial_with(address, TEXT_HEADER).await).await.is_err());
        assert!(upgrade(dial_with(address, b"").await, &forged).await);
        assert!(addresses.recv().await.unwrap().starts_with("127.0.0.1:"));
    }

    // What follows a proxy's header is the client's own word.
    let (server, mut addresses) = behind(&["127.0.0.1"]);
    let address = listen(&server).await;
    assert!(upgrade(dial_with(address, TEXT_HEADER).await, &forged).await);
    assert_eq!(addresses.recv().await.unwrap(), "203.0.113.7:4711");
    assert!(upgrade(dial_with(address, b"PROXY UNKNOWN\r\n").await, &forged).await);
    assert!(addresses.recv().await.unwrap().starts_with("127.0.0.1:"));
}
