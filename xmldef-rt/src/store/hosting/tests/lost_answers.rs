//! A connection that breaks at each answer of the server in turn.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::{Database, Server, call_to};

mod each_request_takes_effect_once {
    on_servers!(each_request_takes_effect_once);
}

async fn each_request_takes_effect_once(database: &Database) {
    let owner = database.server().await;
    let answers = Arc::new(AtomicI64::new(-1));
    let server = Server::prepared(&proxy(database, answers.clone()).await).await;
    for passed in 0.. {
        let name = format!("hero {passed}");
        let key = server.key("name", &*name);
        let (id, held) = owner.create(&name).await;
        owner.commit(|transaction| transaction.add_call(call_to(id.0, b"in"))).await.unwrap();
        let (call_id, _) = owner.calls_to(&[id.0], 1).await.remove(0);

        answers.store(passed, SeqCst);
        let claimed = server.claim(id, Some(held.ownership())).await.unwrap();
        assert_eq!(server.store.reserve_key(&key, None).await, Ok(None));
        let outcome = server.commit(|transaction| {
            transaction.save_held(&claimed);
            transaction.release_key(&key);
            transaction.remove_call(call_id);
            transaction.add_call(call_to(id.0, b"out"));
        });
        outcome.await.unwrap();
        let was_cut = answers.swap(-1, SeqCst) < 0;

        assert_eq!(owner.claim(id, None).await.err(), Some(claimed.ownership()));
        assert_eq!(owner.store.reserve_key(&owner.key("name", &*name), None).await, Ok(None));
        let calls = owner.calls_to(&[id.0], 9).await;
        assert_eq!(calls.len(), 1);
        assert_eq!(calls[0].1.arguments, b"out");
        if !was_cut {
            assert!(passed > 10);
            break;
        }
    }
}

/// Returns the URL of a proxy that hangs up in place of the answer at which `answers` is 0.
async fn proxy(database: &Database, answers: Arc<AtomicI64>) -> String {
    let server = database.url.split(['@', '/']).nth(3).unwrap().to_owned();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = database.url.replace(&server, &listener.local_addr().unwrap().to_string());
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let server = TcpStream::connect(&server).await.unwrap();
            tokio::spawn(carry(client, server, answers.clone()));
        }
    });
    let plain = if url.starts_with("postgres") { "disable" } else { "disabled" };
    format!("{url}?sslmode={plain}")
}

async fn carry(
    mut client: TcpStream,
    mut server: TcpStream,
    answers: Arc<AtomicI64>,
) -> std::io::Result<()> {
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let (mut from_client, mut to_client) = client.split();
    let (mut from_server, mut to_server) = server.split();
    let answering = async {
        let mut answer = vec![0; 1 << 16];
        loop {
            let count = from_server.read(&mut answer).await?;
            if count == 0 || answers.fetch_sub(1, SeqCst) == 0 {
                return Ok(());
            }
            to_client.write_all(&answer[..count]).await?;
        }
    };
    tokio::select! {
        outcome = tokio::io::copy(&mut from_client, &mut to_server) => outcome.map(drop),
        outcome = answering => outcome,
    }
}
