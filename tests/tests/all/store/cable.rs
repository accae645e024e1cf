//! A proxy that cuts a store off from its server.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::Database;
use crate::connection::loopback;

/// A way to a server that passes so many more of its answers, and then fails until it is given more.
pub struct Cable {
    pub url: String,
    pub answers: Arc<AtomicI64>,
}

impl Cable {
    pub async fn to(database: &Database) -> Self {
        let server = database.url.split(['@', '/']).nth(3).unwrap().to_owned();
        let ((listener, address), answers) = (loopback().await, Arc::new(AtomicI64::new(i64::MAX)));
        let cable = Self {
            url: database.url.replace(&server, &address.to_string()),
            answers: answers.clone(),
        };
        tokio::spawn(async move {
            while let Ok((near, _)) = listener.accept().await {
                tokio::spawn(carry(
                    near,
                    TcpStream::connect(&server).await.unwrap(),
                    answers.clone(),
                ));
            }
        });
        cable
    }
}

async fn carry(
    mut near: TcpStream,
    mut far: TcpStream,
    answers: Arc<AtomicI64>,
) -> std::io::Result<()> {
    near.set_nodelay(true).and(far.set_nodelay(true))?;
    let ((mut from_near, mut to_near), (mut from_far, mut to_far)) = (near.split(), far.split());
    let back = async {
        let mut bytes = vec![0; 1 << 16];
        while let count @ 1.. = from_far.read(&mut bytes).await?
            && answers.fetch_sub(1, SeqCst) > 0
        {
            to_near.write_all(&bytes[..count]).await?;
        }
        Ok(())
    };
    tokio::select! {
        outcome = back => outcome,
        outcome = tokio::io::copy(&mut from_near, &mut to_far) => outcome.map(drop),
    }
}
