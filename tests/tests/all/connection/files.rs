//! Static files on a server's port.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::listener::listen;
use super::*;

fn with_page(server: Server) -> Server {
    server.file("index.html", "<h1>Hi</h1>").file("/code/my game.js", "play()").file("data", "?")
}

async fn answer_to(address: SocketAddr, request: &str) -> String {
    let mut stream = TcpStream::connect(address).await.unwrap();
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut answer = String::new();
    let reading = tokio::time::timeout(Duration::from_secs(60), stream.read_to_string(&mut answer));
    reading.await.unwrap().unwrap();
    answer
}

async fn get(address: SocketAddr, path: &str) -> String {
    answer_to(address, &format!("GET {path} HTTP/1.1\r\nHost: game\r\n\r\n")).await
}

#[tokio::test]
async fn one_port_serves_files_frames_and_websocket() {
    let address = listen(&with_page(arena().1)).await;
    let page = get(address, "/?name=ann").await;
    assert!(page.starts_with("HTTP/1.1 200 OK\r\n"), "{page}");
    for header in [
        "Content-Type: text/html; charset=utf-8\r\n",
        "Content-Length: 11\r\n",
        "X-Content-Type-Options: nosniff\r\n",
        "Content-Security-Policy: default-src 'self';",
    ] {
        assert!(page.contains(header), "{page}");
    }
    let head = answer_to(address, "HEAD /index.html HTTP/1.0\nUpgrade: h2c\n\n").await;
    assert_eq!(head + "<h1>Hi</h1>", page);
    let script = get(address, "/code/my%20game.js").await;
    assert!(script.contains("text/javascript") && script.ends_with("\r\n\r\nplay()"), "{script}");
    assert!(get(address, "/data").await.contains("application/octet-stream"));

    for scheme in ["tcp", "ws"] {
        let peer = client().connect_url(&format!("{scheme}://{address}/")).await.unwrap();
        let blob = peer.call::<routes::ArenaBlob>(&Number { value: 3 }).await.unwrap();
        assert_eq!(blob.data.len(), 3);
    }
}

#[tokio::test]
async fn a_request_for_anything_else_gets_its_status() {
    let address = listen(&with_page(arena().1)).await;
    for path in ["/missing", "/code/", "/code/../index.html", "/%ff"] {
        assert!(get(address, path).await.starts_with("HTTP/1.1 404 Not Found\r\n"), "{path}");
    }
    for request in ["GET /\r\n\r\n", "HEADS / HTTP/1.1\r\n\r\n"] {
        assert!(answer_to(address, request).await.starts_with("HTTP/1.1 400 "), "{request}");
    }
    for headers in [format!("Cookie: {}\r\n", "x".repeat(40_000)), "A: b\r\n".repeat(200)] {
        let answer = answer_to(address, &format!("GET / HTTP/1.1\r\n{headers}\r\n")).await;
        assert!(answer.starts_with("HTTP/1.1 431 "), "{answer}");
    }
}

#[tokio::test]
async fn a_request_that_never_ends_has_only_the_time_of_a_handshake() {
    let mut settings = Settings::default();
    settings.handshake_timeout = Duration::from_millis(300);
    let address = listen(&with_page(arena().1).settings(settings)).await;
    assert_eq!(answer_to(address, "GET / HTTP/1.1\r\nHost: ga").await, "");
}
