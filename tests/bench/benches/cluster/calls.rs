//! Calls from one node to an entity of another, and the same arguments as one NATS message each.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use tokio::time::{interval, sleep, timeout};
use xmldef_rt::Message;
use xmldef_rt::entity::{Ref, World};
use xmldef_rt::node::{self, Node};

use crate::game::{self, BATCH, Probe};
use crate::rig::{PATIENCE, Rig, Thread};
use crate::schema::entities::beacon::{Beacon, cell::Signal};
use crate::{Outcome, Sizes};

/// The most signals that are on their way. NATS drops what a subscriber is too slow for.
const WINDOW: u64 = 8192;

const SUBJECT: &str = "signals";

pub struct Figures {
    pub a_second: f64,
    /// In seconds, at a steady rate.
    pub delays: Vec<f64>,
}

enum Sender {
    Node(Node, Ref<Beacon>),
    Bare(async_nats::Client),
}

pub async fn between_nodes(sizes: Sizes) -> Outcome<Figures> {
    let rig = Rig::start(sizes)?;
    let [east, west] = rig.two_nodes().await?;
    let sender = Sender::Node(east.node.clone(), west.beacon().await?);
    east.thread.run(measure(sender, rig.probe.clone(), sizes)).await
}

pub async fn as_bare_messages(sizes: Sizes) -> Outcome<Figures> {
    let rig = Rig::start(sizes)?;
    let receiving = Thread::start()?;
    receiving.run(subscribe(rig.nats.urls(), rig.probe.clone())).await?;

    let url = rig.nats.urls();
    let probe = rig.probe.clone();
    let publish =
        async move { measure(Sender::Bare(async_nats::connect(url).await?), probe, sizes).await };
    Thread::start()?.run(publish).await
}

async fn subscribe(url: String, probe: Arc<Probe>) -> Outcome {
    let client = async_nats::connect(url).await?;
    let mut messages = client.subscribe(SUBJECT).await?;
    // Nobody answers this, but the server has the subscription by the time that it says so.
    let _ = client.request("nobody", Vec::new().into()).await;
    tokio::spawn(async move {
        while let Some(message) = messages.next().await {
            probe.note(&Signal::decode(&message.payload).expect("it is a signal"));
        }
        drop(client);
    });
    Ok(())
}

async fn measure(sender: Sender, probe: Arc<Probe>, sizes: Sizes) -> Outcome<Figures> {
    // The first call has to find its entity.
    let mut sent = sender.send(BATCH, 0).await?;
    until_received(&probe, sent).await?;

    let start = Instant::now();
    while start.elapsed() < sizes.calling {
        while sent + BATCH > probe.signals.load(Relaxed) + WINDOW {
            timeout(PATIENCE, probe.batch_arrived.notified()).await?;
        }
        sent += sender.send(BATCH, 0).await?;
    }
    until_received(&probe, sent).await?;
    let a_second = (sent - BATCH) as f64 / start.elapsed().as_secs_f64();

    let mut clock = interval(Duration::from_millis(1));
    for _ in 0..sizes.calling.as_millis() {
        clock.tick().await;
        sent += sender.send(sizes.steady_calls_a_millisecond, game::now()).await?;
    }
    until_received(&probe, sent).await?;
    Ok(Figures { a_second, delays: mem::take(&mut probe.delays.lock().unwrap()) })
}

async fn until_received(probe: &Probe, sent: u64) -> Outcome {
    let deadline = Instant::now() + PATIENCE;
    while probe.signals.load(Relaxed) != sent {
        if Instant::now() >= deadline {
            return Err(format!("{:?} of {sent} signals have arrived", probe.signals).into());
        }
        sleep(Duration::from_millis(1)).await;
    }
    Ok(())
}

impl Sender {
    /// Returns `count`.
    async fn send(&self, count: u64, sent_at: u64) -> Outcome<u64> {
        let signal = move || Signal { sent_at, x: 120.5, y: 3.25, z: -48.0 };
        match self {
            Self::Node(node, beacon) => {
                let beacon = *beacon;
                let call = move |world: &mut World| {
                    for _ in 0..count {
                        world.cell_of(beacon).call(signal());
                    }
                    node::Result::Ok(())
                };
                node.turn(call).await?;
            }
            Self::Bare(client) => {
                for _ in 0..count {
                    client.publish(SUBJECT, signal().encode_to_vec().into()).await?;
                }
            }
        }
        Ok(count)
    }
}
