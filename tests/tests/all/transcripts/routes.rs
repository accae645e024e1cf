//! Records the transcripts of the handshake, sends, calls and streams.

use std::convert::Infallible;
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use xmldef_rt::connection::{Code, Failure, Settings, Status};
use xmldef_rt::tokio::{ItemSender, Peer, Server};
use xmldef_tests::net::arena::{Blob, Denied, Number, Text};
use xmldef_tests::net::{handlers, routes};

use super::recorder::Recorder;
use crate::connection::text;

/// Shorter than a client's, so that the server is the one to ping.
const HEARTBEAT: Duration = Duration::from_secs(5);

struct Arena;

impl handlers::arena::Server for Arena {
    async fn arena_login(&self, peer: Peer, name: Text) -> Result<Text, Failure<Denied>> {
        if name.text == "cheat" {
            return Err(Failure::Declared(Denied::Banned));
        }
        peer.authenticate(name.text);
        Ok(text("ok"))
    }

    async fn arena_whoami(&self, peer: Peer, _: Text) -> Result<Text, Failure<Infallible>> {
        Ok(text(&peer.identity().unwrap()))
    }

    async fn arena_echo(&self, peer: Peer, request: Text) -> Result<Text, Failure<Infallible>> {
        match first_and_number(&request.text) {
            ("wait", _) => pending().await,
            ("shop", _) => Err(Failure::Status(Status::new(Code(1000), "shut"))),
            ("ask", _) => peer.call::<routes::ArenaEcho>(&text("who")).await,
            ("tally", value) => Ok(text(&sum_of_tally(&peer, value).await)),
            _ => Ok(request),
        }
    }

    async fn arena_note(&self, peer: Peer, note: Text) {
        if note.text == "kick" {
            peer.disconnect("kicked");
        } else {
            peer.send::<routes::ArenaNote>(&note).unwrap();
        }
    }

    async fn arena_count(
        &self,
        _: Peer,
        count: Number,
        items: ItemSender<Number>,
    ) -> Result<(), Failure<Denied>> {
        for value in 0..count.value {
            items.send(&Number { value }).await?;
        }
        match count.value {
            1 => Err(Failure::Declared(Denied::Banned)),
            3 => pending().await,
            _ => Ok(()),
        }
    }

    async fn arena_blob(&self, _: Peer, _: Number) -> Result<Blob, Failure<Infallible>> {
        Ok(Blob::default())
    }
}

/// The first word of a request, and the number that follows it or 0.
fn first_and_number(request: &str) -> (&str, u32) {
    let (word, rest) = super::first_word(request);
    (word, rest.parse().unwrap_or(0))
}

async fn sum_of_tally(peer: &Peer, value: u32) -> String {
    let mut items = peer.stream::<routes::ArenaTally>(&Number { value });
    let mut sum = 0;
    loop {
        match items.next().await {
            Ok(Some(item)) => sum += item.value,
            Ok(None) => return sum.to_string(),
            Err(failure) => return failure.to_string(),
        }
    }
}

async fn connect(summary: &str) -> Recorder {
    let mut settings = Settings::default();
    settings.heartbeat = HEARTBEAT;
    let router = handlers::server(Arc::new(Arena));
    let server = Server::for_clients(handlers::contract(), router).unwrap().settings(settings);
    Recorder::connect(summary, "net", &server).await
}

#[tokio::test(start_paused = true)]
async fn handshake() {
    let mut recorder = connect("A handshake, a ping and a farewell.").await;
    recorder.comment("The server has heard nothing for a while.");
    tokio::time::sleep(HEARTBEAT).await;
    recorder.hear_server().await;
    recorder.finish("handshake").await;
}

#[tokio::test(start_paused = true)]
async fn sends() {
    let mut recorder = connect("Sends both ways, and one that is refused.").await;
    recorder.comment("The server sends each note back.");
    recorder.order("send Arena.note hi").await;
    recorder.order("send Arena.note 勇者").await;
    recorder.comment("The text breaks the schema's rule, which only the server checks.");
    recorder.order("send Arena.note thirteen long").await;
    recorder.finish("sends").await;
}

#[tokio::test(start_paused = true)]
async fn calls() {
    let mut recorder = connect("Calls, with each way in which one can end.").await;
    recorder.comment("Done.");
    recorder.order("call a Arena.echo hi").await;
    recorder.comment("Failed, with the route's error.");
    recorder.order("call b Arena.login cheat").await;
    recorder.comment("A status of the application's, and two of the guards'.");
    recorder.order("call c Arena.echo shop").await;
    recorder.order("call d Arena.whoami me").await;
    recorder.order("call e Arena.echo thirteen long").await;
    recorder.comment("Later calls end while one waits, which is then cancelled.");
    recorder.order("call f Arena.echo wait").await;
    recorder.order("call g Arena.login ann").await;
    recorder.order("call h Arena.whoami me").await;
    recorder.order("cancel f").await;
    recorder.comment("An answer that crossed the Cancel is ignored.");
    recorder.forge("02 0e 06").await;
    recorder.comment("The server closes the connection while a call waits.");
    recorder.order("call i Arena.echo wait").await;
    recorder.order("send Arena.note kick").await;
    recorder.finish("calls").await;
}

#[tokio::test(start_paused = true)]
async fn streams() {
    let mut recorder = connect("Streams that end, fail, are cancelled and need credit.").await;
    recorder.comment("Done. The first item is 0, whose message is empty.");
    recorder.order("open a Arena.count 2").await;
    recorder.comment("Failed, after an item.");
    recorder.order("open b Arena.count 1").await;
    recorder.comment("Cancelled. An item that crossed the Cancel is ignored.");
    recorder.order("open c Arena.count 3").await;
    recorder.order("cancel c").await;
    recorder.forge("04 0d 03 08 03").await;
    recorder.comment("More than 64 items. The client grants 32 each time that it has used 32.");
    recorder.order("open d Arena.count 66").await;
    recorder.finish("streams").await;
}

#[tokio::test(start_paused = true)]
async fn server_calls() {
    let mut recorder = connect("The server's calls and streams, which it numbers itself.").await;
    recorder.comment("The server calls back before it answers. Both calls have the id 1.");
    recorder.order("call a Arena.echo ask").await;
    recorder.comment("The server opens a stream that ends, and one that fails.");
    recorder.order("call b Arena.echo tally 2").await;
    recorder.order("call c Arena.echo tally 0").await;
    recorder.finish("server-calls").await;
}

#[tokio::test(start_paused = true)]
async fn unknown_frames() {
    let mut recorder = connect("What a newer server may send, and what none may.").await;
    recorder.comment("Unknown kinds are skipped, with or without the bit for extensions.");
    recorder.forge("03 63 ff ff").await;
    recorder.forge("02 e3 ff").await;
    recorder.comment("Extensions are skipped, and so is an unknown field of a message.");
    recorder.forge("0b 87 02 aa bb 04 0a 02 68 69 78 01").await;
    recorder.comment("A send on an unknown route is dropped, and a call gets the status 101.");
    recorder.forge("02 07 7f").await;
    recorder.forge("03 08 01 7f").await;
    recorder.comment("An unknown status code ends a call like any other.");
    recorder.order("call a Arena.echo wait").await;
    recorder.forge("04 10 01 c7 01").await;
    recorder.comment("An id that does not rise ends the connection with 204.");
    recorder.forge("03 08 01 7f").await;
    recorder.finish("unknown-frames").await;
}

#[tokio::test(start_paused = true)]
async fn resume_token() {
    let mut recorder = connect("A session that another login takes.").await;
    recorder.comment("A token, which a client that never resumes skips.");
    recorder.forge("04 12 6f 6c 64").await;
    recorder.comment("The end, with 206.");
    recorder.forge("03 04 ce 01").await;
    recorder.hang_up().await;
    recorder.finish("resume-token").await;
}

#[tokio::test(start_paused = true)]
async fn resume() {
    let (mut recorder, _server) = Recorder::new("A session that is resumed.", "net");
    recorder.order("resume old").await;
    recorder.comment("A Welcome with `is_resumed`, and the next token.");
    recorder.forge("0c 02 08 01 1a 05 31 2e 30 2e 30 58 01").await;
    recorder.forge("04 12 6e 65 77").await;
    recorder.hang_up().await;
    recorder.finish("resume").await;
}

#[tokio::test(start_paused = true)]
async fn resume_refused() {
    let (mut recorder, transport) = Recorder::new("A token that the server does not know.", "net");
    let router = handlers::server(Arc::new(Arena));
    let server = Server::for_clients(handlers::contract(), router).unwrap();
    tokio::spawn(server.serve_stream(transport));
    recorder.order("resume old").await;
    recorder.finish("resume-refused").await;
}

#[tokio::test(start_paused = true)]
async fn resume_skipped() {
    let (mut recorder, _server) = Recorder::new("A server that knows nothing of tokens.", "net");
    recorder.order("resume old").await;
    recorder.comment("Its Welcome lacks `is_resumed`, so the client closes with 207.");
    recorder.forge("0a 02 08 01 1a 05 31 2e 30 2e 30").await;
    recorder.hang_up().await;
    recorder.finish("resume-skipped").await;
}
