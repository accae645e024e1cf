//! One pass over the queue.
//!
//! Writes gather in a batch, which is committed when a later request depends on it. A read that
//! does not depend on it runs at once. What meets a lock is held for a later pass, and with it
//! only what depends on it.

use std::collections::HashMap;
use std::mem;

use tokio::time::Instant;

use super::errand::Errand;
use super::footprint::Footprint;
use super::load::load;
use super::request::{Lookup, Read, ReadReply, Request, Target};
use crate::store::commit::row_state::TableKey;
use crate::store::commit::write::Write;
use crate::store::commit::{Committer, end_of_pause};
use crate::store::driver::Connection;
use crate::store::error::{Result, StoreError};
use crate::store::query;
use crate::store::query::select::Answer;
use crate::store::row_id::RowId;

/// The tables that someone else has locked as a whole, each with its error and when to try again.
#[derive(Default)]
pub(super) struct BusyTables {
    for_writes: HashMap<TableKey, (StoreError, Instant)>,
    for_reads: HashMap<TableKey, (StoreError, Instant)>,
}

/// What a pass could not finish.
#[derive(Default)]
pub(super) struct Held {
    pub requests: Vec<Request>,
    pub outage: Option<StoreError>,
    /// The first lock that was in the way.
    pub contention: Option<StoreError>,
    footprint: Footprint,
}

pub(super) struct Pass<'a> {
    connection: &'a mut Connection,
    committer: &'a mut Committer,
    busy_tables: &'a mut BusyTables,
    batch: Vec<Write>,
    batch_footprint: Footprint,
    held: Held,
}

/// What one statement has found out for a read.
enum Progress {
    Narrowed(Target),
    Row(Lookup),
    Ids(Vec<RowId>),
    Answer(Answer),
}

impl<'a> Pass<'a> {
    pub fn new(
        connection: &'a mut Connection,
        committer: &'a mut Committer,
        busy_tables: &'a mut BusyTables,
    ) -> Self {
        Self {
            connection,
            committer,
            busy_tables,
            batch: Vec::new(),
            batch_footprint: Footprint::default(),
            held: Held::default(),
        }
    }

    /// Flushes are always among the held requests that it returns.
    pub async fn run(mut self, mut requests: Vec<Request>) -> Held {
        match self.committer.settle_doubt(self.connection).await {
            Ok(writes) => requests.extend(writes.into_iter().map(Request::Write)),
            // The server has not ended that transaction. What it does not touch can be read meanwhile.
            Err(error) if error.is_contention() => {
                for write in self.committer.writes_in_doubt() {
                    self.held.footprint.add_write(write);
                }
                self.held.contention = Some(error);
            }
            Err(error) => self.held.outage = Some(error),
        }
        requests.sort_by_key(Request::place);
        for request in requests {
            match request {
                Request::Write(write) => self.write(write).await,
                Request::Read(read) => self.read(read).await,
                Request::Errand(errand) => self.run_errand(errand).await,
                Request::Flush(_) => self.held.requests.push(request),
            }
        }
        self.commit_batch().await;
        self.held.requests.sort_by_key(Request::place);
        self.held
    }

    async fn write(&mut self, write: Write) {
        if self.batch_footprint.holds_up_write(&write) {
            self.commit_batch().await;
        }
        let mut is_paused = self.held.is_paused(write.pause.as_ref());
        is_paused |= self.committer.writes_in_doubt().next().is_some();
        for operation in &write.operations {
            let pause = self.busy_tables.for_writes.get(&operation.row.table_key());
            is_paused |= self.held.is_paused(pause);
        }
        if is_paused || self.held.outage.is_some() || self.held.footprint.holds_up_write(&write) {
            return self.held.add_write(write);
        }
        self.batch_footprint.add_write(&write);
        self.batch.push(write);
    }

    async fn commit_batch(&mut self) {
        self.batch_footprint = Footprint::default();
        let mut writes = mem::take(&mut self.batch);
        if self.held.outage.is_none() {
            let remainder = self.committer.commit(self.connection, writes).await;
            self.held.outage = remainder.outage;
            self.busy_tables.for_writes.extend(remainder.busy_tables);
            writes = remainder.writes;
        }
        for write in writes {
            self.held.add_write(write);
        }
    }

    /// Commits the writes that `read` must see. A query leaves those after the last of them for later.
    async fn commit_for(&mut self, read: &Read) {
        let is_needed = |write: &Write| {
            let mut footprint = Footprint::default();
            footprint.add_write(write);
            footprint.holds_up_read(read)
        };
        let mut later = Vec::new();
        if let Target::Select(_) = read.target
            && let Some(last) = self.batch.iter().rposition(is_needed)
        {
            later = self.batch.split_off(last + 1);
        }
        self.commit_batch().await;
        for write in later {
            self.write(write).await;
        }
    }

    async fn read(&mut self, mut read: Read) {
        let table = TableKey::of(&read.table);
        loop {
            if self.batch_footprint.holds_up_read(&read) {
                self.commit_for(&read).await;
            }
            let is_paused = self.held.is_paused(self.busy_tables.for_reads.get(&table));
            if is_paused || self.held.outage.is_some() || self.held.footprint.holds_up_read(&read) {
                return self.held.add_read(read);
            }
            let started = Instant::now();
            match self.advance(&mut read).await {
                Ok(Progress::Narrowed(target)) => read.target = target,
                Ok(Progress::Row(lookup)) => return read.answer_with_row(lookup),
                Ok(Progress::Ids(ids)) => {
                    if let ReadReply::Ids(reply) = read.reply {
                        let _ = reply.send(Ok(ids));
                    }
                    return;
                }
                Ok(Progress::Answer(answer)) => {
                    if let ReadReply::Answer(reply) = read.reply {
                        let _ = reply.send(Ok(answer));
                    }
                    return;
                }
                Err(error) if error.is_outage() => self.held.outage = Some(error),
                Err(error) if error.is_contention() => {
                    self.busy_tables.for_reads.insert(table, (error, end_of_pause(started)));
                }
                Err(error) => return read.fail(error),
            }
        }
    }

    async fn run_errand(&mut self, mut errand: Errand) {
        if self.batch_footprint.holds_up_errand(&errand) {
            self.commit_batch().await;
        }
        let is_paused = self.held.is_paused(errand.pause.as_ref());
        if !is_paused && self.held.outage.is_none() && !self.held.footprint.holds_up_errand(&errand)
        {
            let started = Instant::now();
            match errand.run(self.connection).await {
                Ok(()) => return,
                Err(error) if error.is_outage() => self.held.outage = Some(error),
                Err(error) if error.is_contention() => {
                    self.held.contention.get_or_insert_with(|| error.clone());
                    errand.pause = Some((error, end_of_pause(started)));
                }
                Err(error) => return errand.fail(error),
            }
        }
        self.held.footprint.add_errand(&errand);
        self.held.requests.push(Request::Errand(errand));
    }

    async fn advance(&mut self, read: &mut Read) -> Result<Progress> {
        let filter = match &read.target {
            &Target::Row(id) => {
                let lookup = load(self.connection, self.committer, read, id).await?;
                let table = TableKey::of(&read.table);
                let may_come = self.batch_footprint.has_creation(table)
                    || self.held.footprint.has_creation(table);
                if matches!(lookup, Lookup::Missing) && may_come {
                    return Ok(Progress::Narrowed(Target::NewRow(id)));
                }
                return Ok(Progress::Row(lookup));
            }
            &Target::NewRow(id) => {
                return Ok(Progress::Row(load(self.connection, self.committer, read, id).await?));
            }
            Target::Matching(filter) => Some(filter),
            Target::All => None,
            Target::Select(select) => {
                return Ok(Progress::Answer(select.run(self.connection, &read.table).await?));
            }
        };
        if let ReadReply::Ids(_) = read.reply {
            return Ok(Progress::Ids(
                query::search(self.connection, &read.table, filter, None).await?,
            ));
        }
        match query::search(self.connection, &read.table, filter, Some(1)).await?.first() {
            Some(id) => Ok(Progress::Narrowed(Target::Row(*id))),
            None => Ok(Progress::Row(Lookup::Missing)),
        }
    }
}

impl Held {
    fn add_write(&mut self, write: Write) {
        if let Some((error, _)) = &write.pause {
            self.contention.get_or_insert_with(|| error.clone());
        }
        // In an outage everything is held anyway.
        if self.outage.is_none() {
            self.footprint.add_write(&write);
        }
        self.requests.push(Request::Write(write));
    }

    fn add_read(&mut self, read: Read) {
        self.footprint.add_read(&read);
        self.requests.push(Request::Read(read));
    }

    /// Says whether the pause still lasts, and if so notes its cause.
    fn is_paused(&mut self, pause: Option<&(StoreError, Instant)>) -> bool {
        match pause {
            Some((error, end)) if Instant::now() < *end => {
                self.contention.get_or_insert_with(|| error.clone());
                true
            }
            _ => false,
        }
    }
}
