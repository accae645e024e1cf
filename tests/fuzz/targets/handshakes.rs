//! What comes before the frames: a PROXY header, a request for a file, an upgrade to WebSocket.
#![no_main]

use std::net::SocketAddr;
use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};
use xmldef_rt::__private::fuzzing;

const PROXY: &str = "10.0.0.1:1";
const STRANGER: &str = "192.0.2.1:1";

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_time().build().unwrap());

fn check(input: &[u8]) {
    let [choice, bytes @ ..] = input else { return };
    let is_proxy = choice % 2 == 0;
    let sender: SocketAddr = if is_proxy { PROXY } else { STRANGER }.parse().unwrap();
    let Some((client, frames)) = RUNTIME.block_on(fuzzing::accept(sender, bytes)) else { return };
    assert!(is_proxy || client == sender, "a stranger has chosen its address");
    assert!(frames.len() <= bytes.len());
}

fn seeds() -> Vec<String> {
    let upgrade = "GET / HTTP/1.1\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\
        Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";
    let mut seeds = Vec::new();
    for header in [
        "",
        "PROXY TCP4 10.0.0.2 10.0.0.3 1 2\r\n",
        "PROXY TCP6 ::1 ::2 1 2\r\n",
        "\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x0c\n\0\0\x02\n\0\0\x03\0\x01\0\x02",
    ] {
        for request in [
            "\x02\x01hello".into(),
            "GET /a/%69ndex.html?b HTTP/1.1\r\nHost: a\r\n\r\n".into(),
            format!("{upgrade}X-Forwarded-For: 192.0.2.7, 10.0.0.9:80\r\n\r\n"),
            format!("{upgrade}Forwarded: for=\"[::1]:_a\";by=b, for=10.0.0.9\r\n\r\n"),
        ] {
            seeds.extend(["0", "1"].map(|choice| format!("{choice}{header}{request}")));
        }
    }
    seeds
}

xmldef_fuzz::text_target! {
    seeds: seeds(),
    sources: ["xmldef-rt/src/tokio/transport"],
    check: check,
}
