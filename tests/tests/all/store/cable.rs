//! A proxy that cuts a store off from its server.

use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::oneshot;

use super::Database;
use crate::connection::loopback;

type Trap = Arc<Mutex<Option<oneshot::Sender<HeldCommit>>>>;

/// A way to a server that passes so many more of its answers, and then fails until it is given more.
pub struct Cable {
    pub url: String,
    pub answers: Arc<AtomicI64>,
    trap: Trap,
}

/// A `COMMIT` on its way to the server. Dropping it ends the server's session.
pub struct HeldCommit {
    server: TcpStream,
    bytes: Vec<u8>,
}

impl Cable {
    pub async fn to(database: &Database) -> Self {
        let server = database.url.split(['@', '/']).nth(3).unwrap().to_owned();
        let (listener, address) = loopback().await;
        let plain = if database.is("postgres") { "disable" } else { "disabled" };
        let url = database.url.replace(&server, &address.to_string()) + "?sslmode=" + plain;
        let answers = Arc::new(AtomicI64::new(i64::MAX));
        let trap = Trap::default();
        let cable = Self { url, answers: answers.clone(), trap: trap.clone() };
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let server = TcpStream::connect(&server).await.unwrap();
                tokio::spawn(carry(client, server, answers.clone(), trap.clone()));
            }
        });
        cable
    }

    pub fn cut(&self) {
        self.answers.store(0, SeqCst);
    }

    pub fn mend(&self) {
        self.answers.store(i64::MAX, SeqCst);
    }

    /// Keeps back the next `COMMIT`, and cuts the cable there.
    pub fn hold_next_commit(&self) -> oneshot::Receiver<HeldCommit> {
        let (sender, receiver) = oneshot::channel();
        *self.trap.lock().unwrap() = Some(sender);
        receiver
    }
}

impl HeldCommit {
    pub async fn deliver(mut self) {
        self.server.write_all(&self.bytes).await.unwrap();
        self.server.read_u8().await.unwrap();
    }
}

async fn carry(
    mut client: TcpStream,
    mut server: TcpStream,
    answers: Arc<AtomicI64>,
    trap: Trap,
) -> std::io::Result<()> {
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let mut request = vec![0; 1 << 16];
    let mut answer = vec![0; 1 << 16];
    loop {
        tokio::select! {
            count = client.read(&mut request) => {
                let bytes = &request[..count?];
                if bytes.is_empty() {
                    return Ok(());
                }
                let is_commit = bytes.ends_with(b"COMMIT") || bytes.ends_with(b"COMMIT\0");
                if is_commit && let Some(trap) = trap.lock().unwrap().take() {
                    answers.store(0, SeqCst);
                    let _ = trap.send(HeldCommit { server, bytes: bytes.into() });
                    return Ok(());
                }
                server.write_all(bytes).await?;
            }
            count = server.read(&mut answer) => {
                let bytes = &answer[..count?];
                if bytes.is_empty() || answers.fetch_sub(1, SeqCst) <= 0 {
                    return Ok(());
                }
                client.write_all(bytes).await?;
            }
        }
    }
}
