//! Frames, to a server and to a client, before the handshake and after it.
#![no_main]

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use net::{handlers, routes};
use xmldef_rt::connection::{Answer, Contract, Policy, Role, Session, Settings};

#[allow(dead_code)]
mod net {
    xmldef_macros::include_xmldef!("../schemas/net/manifest.xml");
}

static CONTRACT: LazyLock<Contract> = LazyLock::new(handlers::contract);

fn carry(from: &mut Session, to: &mut Session, now: Instant) {
    let mut bytes = Vec::new();
    from.take_output(&mut bytes);
    feed(to, &bytes, now);
}

fn feed(session: &mut Session, bytes: &[u8], now: Instant) {
    session.receive(bytes, now);
    while session.poll(now).is_some() {}
    while let Some(request) = session.next_request() {
        let _ = session.item(request.id, b"");
        if request.id % 2 == 0 {
            session.answer(request.id, Answer::Done(&request.body));
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [choice, bytes @ ..] = input else { return };
    let now = Instant::now();
    let mut client = Session::connect(&CONTRACT, Role::Server, Settings::default(), &[], now);
    let mut server = Session::accept(
        &CONTRACT,
        Role::Client,
        Settings::default(),
        Policy::default().admit_any(),
        now,
    );
    if choice & 1 == 1 {
        carry(&mut client, &mut server, now);
        carry(&mut server, &mut client, now);
        client
            .call(routes::ARENA_ECHO, b"", None, now)
            .and(client.open(routes::ARENA_COUNT, b"", None, now))
            .unwrap();
    }
    for (piece, second) in bytes.chunks(usize::from(choice >> 1) + 1).zip(0..) {
        for session in [&mut client, &mut server] {
            feed(session, piece, now + Duration::from_secs(second));
        }
    }
});
