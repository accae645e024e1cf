//! The game loop's side of a gateway.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::fmt;
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::inbox::{Inbox, Message, WaitingCall};
use super::sink::Buffers;
use crate::connection::{ENTITY_ROUTE, Session};
use crate::entity::world::{Pace, Standing};
use crate::entity::{ClientId, Refusal, World};
use crate::tokio::endpoint::now;
use crate::tokio::throttle::{Cost, Verdict, count_fan_out};
use crate::tokio::{Outcome, Peer, Router, Started};

/// How long one client's calls may take in one [`Gateway::receive`]. The rest wait for the next.
const TIME_SLICE: Duration = Duration::from_millis(2);

/// How long the calls of a client that has gone may wait for its throttle, before they are refused.
const LAST_CALLS: Duration = Duration::from_secs(10);

/// Joins a [`World`] to a [`Server`](crate::tokio::Server). The game loop owns it.
///
/// In each tick, call [`receive`](Self::receive), [`World::tick`] and [`send`](Self::send).
/// `docs/entities.md` has a whole server and client.
#[derive(Default)]
pub struct Gateway {
    inbox: Arc<Inbox>,
    clients: HashMap<ClientId, Client>,
    /// The clients that have calls waiting or have gone, in the order of that news.
    busy: Vec<ClientId>,
    /// Behind a lock only so that `send` needs no `&mut self`.
    readers: Mutex<Readers>,
}

struct Client {
    peer: Peer,
    calls: VecDeque<WaitingCall>,
    finished_at: Option<Instant>,
    is_busy: bool,
}

#[derive(Default)]
struct Readers {
    /// Those for which the world is writing no state.
    backed_up: BTreeSet<ClientId>,
    /// Those whose frames are still held after the last `send`.
    holding: Vec<ClientId>,
}

impl Gateway {
    /// A gateway that has no peers yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The handler of clients' entity calls, to be merged into the server's router.
    pub fn router(&self) -> Router {
        let inbox = Arc::downgrade(&self.inbox);
        Router::new().raw(ENTITY_ROUTE, move |request| {
            if let Some(inbox) = inbox.upgrade() {
                inbox.receive(request);
            }
            Started::ended(Outcome::Done(Vec::new()))
        })
    }

    /// A function that lets a peer into the world: for `on_connect`, or for a login handler.
    ///
    /// The peer then counts as logged in. Until then its entity calls are refused.
    pub fn admitter(&self) -> impl Fn(Peer) + Clone + Send + Sync + use<> {
        let inbox = Arc::downgrade(&self.inbox);
        move |peer| {
            if let Some(inbox) = inbox.upgrade() {
                inbox.admit(peer);
            }
        }
    }

    /// Waits until there is something new to [`receive`](Self::receive). It borrows nothing.
    ///
    /// A client's route waits for the entity call before it. So a loop that receives on each arrival,
    /// and not only in each tick, serves clients that mix the two sooner.
    pub fn arrival(&self) -> impl Future<Output = ()> + Send + use<> {
        let inbox = self.inbox.clone();
        async move { inbox.arrival.notified().await }
    }

    /// Runs the calls that have arrived, and then disconnects the clients that are gone.
    ///
    /// It also [advances](World::advance) the world's time and sets its time of day, unless the game does.
    ///
    /// Returns the newly admitted clients, each of which needs to be [given](World::give) an entity.
    pub fn receive(&mut self, world: &mut World) -> Vec<ClientId> {
        self.meet(world);
        world.advance_to(now());
        world.offer_time_of_day(std::time::SystemTime::now());
        let mut newcomers = Vec::new();
        for message in self.inbox.take() {
            match message {
                Message::Admitted(peer) => newcomers.push(self.connect(world, peer)),
                Message::Call(id, call) => {
                    if let Some(client) = self.busy_client(id) {
                        client.calls.push_back(call);
                    } else {
                        // It was behind a handler that hung, and the client has lost its link.
                        world.refuse(id, call.call.header, Refusal::Busy);
                    }
                }
                Message::Finished(id) => {
                    if let Some(client) = self.busy_client(id) {
                        client.finished_at = Some(now());
                    }
                }
            }
        }
        for id in mem::take(&mut self.busy) {
            let Some(client) = self.clients.get_mut(&id) else { continue };
            client.run_calls(id, world);
            // A newcomer stays until it has been given its entity, or that would get no `link_lost`.
            // Newcomers are few, and those of them that have gone already fewer.
            let has_gone = client.finished_at.is_some() && client.calls.is_empty();
            if has_gone && !newcomers.contains(&id) && !client.has_unstarted_route() {
                world.disconnect(id);
                self.clients.remove(&id);
            } else if has_gone || !client.calls.is_empty() {
                self.busy.push(id);
            } else {
                client.is_busy = false;
            }
        }
        self.check_readers(world);
        newcomers
    }

    /// Sends what the last tick wrote, and the replies and pushes that waited for it.
    pub fn send(&self, world: &mut World) {
        self.meet(world);
        let mut buffers = Buffers::default();
        let mut backed_up = Vec::new();
        world.take_packets(|id, output| {
            let Some(client) = self.clients.get(&id) else {
                return output.write_to(&mut Vec::new(), &mut Vec::new());
            };
            client.peer.endpoint.update(|state| {
                buffers.write(output, &mut state.session);
                if state.session.is_backed_up() {
                    backed_up.push(id);
                }
            });
        });
        self.release_frames(world.served_count());
        for id in backed_up {
            if self.readers().backed_up.insert(id) {
                world.set_pace(id, Pace::BackedUp);
            }
        }
    }

    /// The connection of a client, for the protocol's own messages or to end it.
    pub fn peer(&self, client: ClientId) -> Option<&Peer> {
        Some(&self.clients.get(&client)?.peer)
    }

    fn readers(&self) -> MutexGuard<'_, Readers> {
        self.readers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn meet(&self, world: &World) {
        if self.inbox.set_directory(&world.directory) {
            self.inbox.progress.follow(world.tally.clone());
        }
    }

    fn connect(&mut self, world: &mut World, peer: Peer) -> ClientId {
        let id = ClientId(peer.id());
        world.connect(id, &peer.hello().hash);
        if peer.hello().reads_batches {
            world.allow_batches(id);
        }
        world.identify(id, peer.identity());
        let client = Client { peer, calls: VecDeque::new(), finished_at: None, is_busy: false };
        self.clients.insert(id, client);
        id
    }

    fn busy_client(&mut self, id: ClientId) -> Option<&mut Client> {
        let client = self.clients.get_mut(&id)?;
        if !mem::replace(&mut client.is_busy, true) {
            self.busy.push(id);
        }
        Some(client)
    }

    /// Tells the world which of the readers that were backed up have caught up.
    fn check_readers(&self, world: &mut World) {
        self.readers().backed_up.retain(|id| {
            let Some(client) = self.clients.get(id) else { return false };
            let pace = pace_of(&client.peer.endpoint.lock().session);
            world.set_pace(*id, pace);
            pace != Pace::KeepingUp
        });
    }

    fn release_frames(&self, served_count: u64) {
        let mut readers = self.readers();
        let mut holders = mem::take(&mut readers.holding);
        holders.extend(self.inbox.progress.advance(served_count));
        holders.sort_unstable();
        holders.dedup();
        for id in holders {
            let is_still_holding = match self.clients.get(&id) {
                // The world has not written this reader's state yet.
                Some(_) if readers.backed_up.contains(&id) => true,
                Some(client) => client.peer.endpoint.update(|state| {
                    state.session.release_through(served_count);
                    state.session.is_holding()
                }),
                // It was admitted after the last `receive`.
                None => self.inbox.is_admitting(id),
            };
            if is_still_holding {
                readers.holding.push(id);
            }
        }
    }
}

impl Client {
    /// Whether a route of its own is still on its way to the world.
    fn has_unstarted_route(&self) -> bool {
        self.peer.endpoint.lock().unstarted_routes > 0
    }

    /// Runs as many as the client's share allows.
    fn run_calls(&mut self, id: ClientId, world: &mut World) {
        if self.calls.is_empty() {
            return;
        }
        world.identify(id, self.peer.identity());
        let entered = now();
        let mut start = entered;
        while start <= entered + TIME_SLICE
            && let Some(first) = self.calls.front()
        {
            let verdict = self.peer.endpoint.lock().verdict(start);
            let standing = world.standing(id);
            let must_wait = verdict != Verdict::Run || standing != Standing::Clear;
            let is_overdue = self.finished_at.is_some_and(|time| start > time + LAST_CALLS);
            let is_refused = first.is_refused
                || verdict == Verdict::Refuse
                || standing == Standing::DeepInDebt
                || (must_wait && is_overdue);
            if must_wait && !is_refused {
                break;
            }
            let Some(WaitingCall { call, claim, .. }) = self.calls.pop_front() else { break };
            let (outcome, fan_out) = count_fan_out(id.0, || {
                if is_refused {
                    return Err(world.refuse(id, call.header, Refusal::Busy));
                }
                world.receive_decoded(id, call)
            });
            if let Err(refusal) = outcome {
                tracing::debug!(peer = id.0, %refusal, "an entity call was refused");
            }
            let end = now();
            self.peer.endpoint.charge(Cost { time: end - start, fan_out }, end);
            drop(claim);
            start = end;
        }
        self.calls.shrink_to(2 * self.calls.len().max(8));
    }
}

fn pace_of(session: &Session) -> Pace {
    if !session.is_backed_up() {
        Pace::KeepingUp
    } else if session.is_lagging() {
        Pace::Lagging
    } else {
        Pace::BackedUp
    }
}

impl fmt::Debug for Gateway {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Gateway of {} clients", self.clients.len())
    }
}
