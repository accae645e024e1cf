//! Stands between a real server and the Rust client, and writes down all that passes.

use std::{env, fs};

use tokio::io::DuplexStream;
use xmldef_rt::tokio::Server;

use super::path_of;
use super::player::Player;
use super::wire::{Wire, client_line, from_hex, to_hex};

pub struct Recorder {
    player: Player,
    server: Wire,
    has_hung_up: bool,
    lines: Vec<String>,
}

impl Recorder {
    /// Connects a client of `schema`. `summary` heads the transcript.
    pub async fn connect(summary: &str, schema: &str, server: &Server) -> Self {
        let (mut recorder, transport) = Self::new(summary, schema);
        tokio::spawn(server.serve_stream(transport));
        recorder.order("connect").await;
        recorder
    }

    /// A recorder whose client has not connected, and the transport for its server.
    pub fn new(summary: &str, schema: &str) -> (Self, DuplexStream) {
        let (server, transport) = Wire::new();
        let lines = vec![format!("# {summary}"), format!("schema {schema}")];
        (Self { player: Player::new(schema), server, has_hung_up: false, lines }, transport)
    }

    /// Starts a paragraph.
    pub fn comment(&mut self, comment: &str) {
        self.lines.push(String::new());
        self.lines.push(format!("# {comment}"));
    }

    /// Tells the client to do something, and records what comes of it.
    pub async fn order(&mut self, order: &str) {
        self.lines.push(format!("do {order}"));
        self.player.obey(order);
        self.hear_client().await;
        self.hear_server().await;
    }

    /// Gives the client a frame that today's server would not write, or not at this moment.
    pub async fn forge(&mut self, frame: &str) {
        self.lines.push(format!("forged {frame}"));
        self.player.wire.write(&from_hex(frame)).await;
        self.hear_client().await;
        self.hear_server().await;
    }

    /// Passes on the server's frames one at a time, so that each is followed by its effects.
    pub async fn hear_server(&mut self) {
        loop {
            let frames = self.server.read_frames().await;
            if frames.is_empty() {
                break;
            }
            for frame in frames {
                self.lines.push(format!("server {}", to_hex(&frame)));
                self.player.wire.write(&frame).await;
                self.hear_client().await;
            }
        }
        if self.server.has_ended && !self.has_hung_up {
            self.hang_up().await;
        }
    }

    /// Ends the server's bytes.
    pub async fn hang_up(&mut self) {
        self.has_hung_up = true;
        self.lines.push("hang-up".into());
        self.player.wire.hang_up().await;
        self.hear_client().await;
    }

    async fn hear_client(&mut self) {
        for report in self.player.take_reports().await {
            self.lines.push(format!("report {report}"));
        }
        for frame in self.player.wire.read_frames().await {
            self.lines.push(client_line(&frame));
            self.server.write(&frame).await;
        }
    }

    /// Has the client leave, unless the connection has ended, and compares the transcript with its file.
    pub async fn finish(mut self, name: &str) {
        if !self.has_hung_up {
            self.comment("The client leaves.");
            self.order("close bye").await;
        }
        assert!(self.has_hung_up);
        let path = path_of(name);
        let recorded = self.lines.join("\n") + "\n";
        if env::var_os("XMLDEF_TRANSCRIPTS").is_some_and(|value| value == "overwrite") {
            fs::write(&path, &recorded).unwrap();
        }
        let advice = "if that is meant, run this test with XMLDEF_TRANSCRIPTS=overwrite";
        let stored = fs::read_to_string(&path).unwrap_or_default();
        for (number, (old, new)) in (1..).zip(stored.lines().zip(recorded.lines())) {
            assert!(old == new, "{name}.txt:{number}\n- {old}\n+ {new}\n{advice}");
        }
        assert!(stored == recorded, "{name}.txt has another length; {advice}");
    }
}
