//! Logging in with a password (feature `password`).

use std::collections::BTreeSet;
use std::num::NonZero;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread::available_parallelism;

use argon2::Argon2;
use argon2::password_hash::{Error as HashError, PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use super::error::{NodeError, NodeErrorKind, Result};
use super::handle::Node;
use super::job::{Job, Outcome, Request, RowKey, Target};
use super::login::row_of;
use super::rules::key_target;
use crate::entity::{Entity, EntityId, EntityValues, Replicated, World};
use crate::message::member::Variants;
use crate::tokio::Peer;
use crate::wire::{Input, Output, Tag, WireType};

/// A property's bytes have its value as field 1.
const TEXT_TAG: Tag = Tag::new(1, WireType::Delimited);

/// A hash keeps a core and 19 MiB, so half of the cores are left to the game. Waiters go in order.
static HASHERS: LazyLock<Semaphore> = LazyLock::new(|| {
    let cores = available_parallelism().map_or(1, NonZero::get);
    Semaphore::new((cores / 2).max(1))
});

/// The ids of the peers that have a hash waiting or running.
static HASHING_PEERS: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());

/// A peer's one place in the queue for [`HASHERS`], so that it cannot crowd other logins out.
struct Place(u64);

/// A login with a password, in the terms of the untyped core.
pub(super) struct PasswordLogin<'a> {
    pub kind: usize,
    pub account: Target,
    /// Of the property that holds the hash.
    pub hash_position: usize,
    pub password: &'a str,
    /// What to create if there is no account. It has the key.
    pub new: Option<EntityValues>,
}

impl Node {
    /// [Attaches](Self::attach) `peer` to the stored entity that has `key`, if `password` is that entity's.
    ///
    /// `hash_property` names a persistent `string` that no client sees, which holds the password's
    /// [hash](Self::hash_password). If no entity has the key, one is created from `new` with this
    /// password. With `None`, that is [`NotFound`](NodeErrorKind::NotFound).
    ///
    /// A [wrong password](NodeErrorKind::WrongPassword) leaves the peer and the entity's session as
    /// they were. An entity whose hash is empty has no right password. Of two first logins at once,
    /// one creates the entity, and the other's password is checked against it.
    ///
    /// `docs/tutorial.md` has an example.
    pub async fn attach_with_password<E: Entity + Replicated>(
        &self,
        peer: &Peer,
        key: E::Property,
        hash_property: fn(String) -> E::Property,
        password: &str,
        new: Option<E>,
    ) -> Result<EntityId> {
        let login = PasswordLogin {
            kind: E::KIND,
            account: key_target::<E>(&key),
            hash_position: hash_property(String::new()).position(),
            password,
            new: new.map(|values| self.values_with_key(values, &key)).transpose()?,
        };
        self.log_in(peer, login).await
    }

    /// Hashes `password` with Argon2id and a random salt, as a PHC string. Store it to change a password.
    ///
    /// Hashes run off the tick, in order, and on at most half of the cores. One peer may wait for one
    /// at a time, and a second is [`Busy`](NodeErrorKind::Busy).
    pub async fn hash_password(&self, peer: &Peer, password: &str) -> Result<String> {
        let password = password.to_owned();
        let hash = run_hasher(peer, move || Argon2::default().hash_password(password.as_bytes()));
        match hash.await? {
            Ok(hash) => Ok(hash.to_string()),
            Err(error) => Err(NodeError::faulty(format_args!("cannot hash a password: {error}"))),
        }
    }

    pub(super) async fn log_in(&self, peer: &Peer, login: PasswordLogin<'_>) -> Result<EntityId> {
        self.check_hash_property(login.kind, login.hash_position)?;
        let row = self.prove_account(peer, login).await?;
        // By its row, as the key may have gone to another entity while the hash ran.
        self.attach_target(peer, Target::Row(row)).await
    }

    fn check_hash_property(&self, kind: usize, position: usize) -> Result {
        let entity_type = &self.shared.model.types[kind];
        let is_stored = self.shared.store.table(entity_type)?.stores(position);
        if is_stored && entity_type.properties[position].number.is_none() {
            return Ok(());
        }
        let entity = entity_type.name();
        let property = entity_type.property_names().nth(position).unwrap_or_default();
        Err(NodeError::faulty(format_args!(
            "`{entity}.{property}` holds a password's hash, so it must be persistent, and visible to none"
        )))
    }

    /// The row of the account, once the password has proved to be its own.
    async fn prove_account(&self, peer: &Peer, login: PasswordLogin<'_>) -> Result<RowKey> {
        let PasswordLogin { account, hash_position, password, new, .. } = login;
        let mut found = self.read_hash(account.clone(), hash_position).await;
        if has_kind(&found, NodeErrorKind::NotFound)
            && let Some(mut values) = new
        {
            let hash = self.hash_password(peer, password).await?;
            values.set(hash_position, &encode_hash(&hash)).map_err(NodeError::invalid)?;
            let created = self.create_row(values).await;
            if !has_kind(&created, NodeErrorKind::Taken) {
                return created;
            }
            // Another login may have created it first. If not, another unique value is taken.
            found = self.read_hash(account, hash_position).await;
            if has_kind(&found, NodeErrorKind::NotFound) {
                return created;
            }
        }
        let (row, hash) = found?;
        verify(peer, password, hash).await?;
        Ok(row)
    }

    async fn read_hash(&self, account: Target, position: usize) -> Result<(RowKey, String)> {
        let read = move |world: &mut World, id: EntityId| -> Result<(RowKey, String)> {
            let row = row_of(world, id)?;
            let entity = world.untyped(id).ok_or_else(|| NodeError::not_found("such account"))?;
            let bytes = entity.get(position).map_err(NodeError::invalid)?;
            Ok((row, decode_hash(&bytes)?))
        };
        self.ask(move |core, reply| {
            let job = Job::Handler(Box::new(move |world, id| Outcome::of(read(world, id))), reply);
            core.request(Request::Checkout(account, job));
        })
        .await
    }
}

fn has_kind<T>(outcome: &Result<T>, kind: NodeErrorKind) -> bool {
    outcome.as_ref().is_err_and(|error| error.kind() == kind)
}

fn encode_hash(hash: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut output = Output::new(&mut bytes);
    output.byte_string(TEXT_TAG.piece(), hash.as_bytes(), true);
    output.finish();
    bytes
}

fn decode_hash(bytes: &[u8]) -> Result<String> {
    let mut input = Input::new(bytes);
    if input.is_empty() {
        return Ok(String::new());
    }
    if input.eat(TEXT_TAG)
        && let Ok(text) = input.delimited()
    {
        return Ok(String::from_utf8_lossy(text.rest()).into_owned());
    }
    Err(NodeError::faulty("the property for a password's hash is no `string`"))
}

async fn verify(peer: &Peer, password: &str, hash: String) -> Result {
    let wrong = NodeError::new(NodeErrorKind::WrongPassword, "the password is wrong");
    if hash.is_empty() {
        return Err(wrong);
    }
    let password = password.to_owned();
    let verdict =
        run_hasher(peer, move || Argon2::default().verify_password(password.as_bytes(), &*hash));
    match verdict.await? {
        Ok(()) => Ok(()),
        Err(HashError::PasswordInvalid) => Err(wrong),
        Err(error) => Err(NodeError::faulty(format_args!("a stored hash is unusable: {error}"))),
    }
}

async fn run_hasher<T: Send + 'static>(
    peer: &Peer,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let place = Place::take(peer)?;
    let permit = HASHERS.acquire().await.map_err(NodeError::faulty)?;
    // The thread keeps both, as it runs on when a client cancels its login.
    let hashing = spawn_blocking(move || {
        let _held = (place, permit);
        work()
    });
    hashing.await.map_err(NodeError::faulty)
}

impl Place {
    fn take(peer: &Peer) -> Result<Self> {
        if !HASHING_PEERS.lock().unwrap_or_else(PoisonError::into_inner).insert(peer.id()) {
            let reason = "another password of this peer is being hashed";
            return Err(NodeError::new(NodeErrorKind::Busy, reason));
        }
        Ok(Self(peer.id()))
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        HASHING_PEERS.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.0);
    }
}
