//! What must hold at every step of a run, and what must hold at its end.

use std::collections::{BTreeMap, BTreeSet};

use tokio::sync::oneshot;

use super::Verdict;
use super::bots::Bot;
use super::game::{self, Avatar, Bank, Crab, FIRST_GOLD, PARCEL_GOLD, Rock};
use super::ledger::Target;
use super::run::{Run, State};
use crate::base::RowRef;
use crate::cluster::bus::Faults;
use crate::cluster::records::{self, Key, SpaceRecord};
use crate::entity::SpaceId;
use crate::node::Core;

/// What one node has.
#[derive(Default)]
struct Census {
    is_cut_off: bool,
    entities: Vec<(String, Target)>,
    rows: Vec<(String, RowRef<Avatar>)>,
    rocks: Vec<String>,
    /// The spaces in which it has entities.
    spaces: BTreeSet<SpaceId>,
}

impl Census {
    fn take(core: &Core) -> Self {
        let world = &core.world;
        let mut census = Self { is_cut_off: core.is_cut_off, ..Self::default() };
        for avatar in world.all::<Avatar>() {
            let name = &world.get(avatar).unwrap().cell.name;
            // One that is lent stands still, and ends if its borrower's death lets another have its row.
            if !world.is_lent(avatar.id()) {
                census.entities.push((name.clone(), Target::Avatar(avatar.id())));
            }
            census.rows.extend(world.row_of(avatar).map(|row| (name.clone(), row)));
        }
        for crab in world.all::<Crab>() {
            census
                .entities
                .push((world.get(crab).unwrap().cell.name.clone(), Target::Crab(crab.id())));
        }
        for bank in world.all::<Bank>() {
            census.entities.push(("the bank".into(), Target::Bank(bank.id())));
        }
        for rock in world.all::<Rock>() {
            census.rocks.push(world.get(rock).unwrap().cell.isle.clone());
        }
        census.spaces.extend(world.ids().into_iter().filter_map(|id| world.space_of(id)));
        census
    }
}

impl Run {
    pub async fn check_always(&mut self) -> Verdict {
        self.check_copies().await?;
        self.check_database().await
    }

    async fn censuses(&self) -> Vec<(usize, Census)> {
        let mut censuses = Vec::new();
        for index in self.running_nodes() {
            censuses.extend(
                self.cluster[index].inspect(Census::take).await.map(|census| (index, census)),
            );
        }
        censuses
    }

    /// No entity runs twice, and no row. It also tells the ledger whom there is to call.
    async fn check_copies(&mut self) -> Verdict {
        let mut nodes = BTreeMap::new();
        for (index, census) in self.censuses().await {
            if census.is_cut_off || self.hosts[index].is_doomed {
                continue;
            }
            let mut book = self.ledger.open();
            book.rows.extend(census.rows);
            for (name, target) in census.entities {
                // An isle that is filled anew has a new crab, and its last may have wandered off.
                let identity = match target {
                    Target::Crab(id) => format!("the crab {id:?}"),
                    Target::Avatar(_) | Target::Bank(_) => name.clone(),
                };
                if let Some(other) = nodes.insert(identity.clone(), index) {
                    return Err(format!("{identity} runs on the nodes {other} and {index}"));
                }
                book.targets.insert(name, target);
            }
        }
        Ok(())
    }

    /// The gold is all there, and so is each mark that has been answered.
    async fn check_database(&mut self) -> Verdict {
        let answered = self.ledger.open().marks.clone();
        let query = "SELECT name, gold, marks, (SELECT count(*) FROM _xmldef_calls) FROM Avatar";
        let rows: Vec<(String, i64, i64, i64)> =
            sqlx::query_as(query).fetch_all(&mut self.database).await.unwrap();
        let parcels = rows.first().map_or(0, |row| row.3);
        let mut excess = parcels * i64::from(PARCEL_GOLD);
        for (name, gold, marks, _) in &rows {
            excess += gold - FIRST_GOLD;
            let last = answered.get(name).and_then(BTreeSet::last).copied().unwrap_or(0);
            if *marks < i64::from(last) {
                return Err(format!(
                    "the mark {last} of {name} was answered, and {marks} are stored"
                ));
            }
        }
        if excess != 0 {
            return Err(format!("the database has {excess} gold too much: {rows:?}"));
        }
        Ok(())
    }

    /// Lets all come to rest, and checks that the game is whole and nothing is left over.
    pub async fn finish(&mut self) -> Verdict {
        self.note(format_args!("the run comes to rest"));
        self.set_busy(false);
        self.cluster.broker.set_faults(Faults::default());
        self.until_passes(async |run| run.check_rest(true).await).await?;
        self.check_that_bots_are_heard().await?;
        self.until_passes(async |run| run.check_rest(true).await).await?;
        self.check_views()?;

        self.bots_connect = false;
        for bot in &mut self.bots {
            if let Some(connection) = bot.connection.take() {
                connection.client.peer().disconnect("the run is over");
            }
        }
        self.until_passes(async |run| run.check_rest(false).await).await?;
        // With no time passing, the nodes must run out of things to say.
        for _ in 0..100 {
            if !self.round().await? {
                return Ok(());
            }
        }
        Err("the nodes never fall silent".into())
    }

    /// A client may not have seen its new entity yet, so each gets several tries.
    async fn check_that_bots_are_heard(&mut self) -> Verdict {
        for pause in [2, 4, 8, 16, 32, 64] {
            let bots = self.bots.iter().filter(|bot| bot.connection.is_some());
            let asks = Vec::from_iter(bots.map(Bot::ask));
            self.steps(pause).await?;
            let book = self.ledger.open();
            if asks.into_iter().all(|ask| ask.is_some_and(|number| book.has_run(number))) {
                return Ok(());
            }
        }
        Err("a bot is connected, and its calls do not run".into())
    }

    /// For a run in which no node has died.
    pub async fn finish_with_no_loss(&mut self) -> Verdict {
        self.finish().await?;
        self.ledger.open().check_that_none_is_lost()?;
        for bot in &self.bots {
            if let Some((_, status)) =
                bot.endings.iter().find(|(gateway, _)| !self.is_gone(*gateway))
            {
                return Err(format!("{} has lost its connection: {status}", bot.name));
            }
            if bot.logins > 1 {
                return Err(format!("{} has lost its session: {:?}", bot.name, bot.endings));
            }
        }
        Ok(())
    }

    async fn check_rest(&mut self, has_clients: bool) -> Verdict {
        if self.running_nodes() != self.ready_nodes() {
            return Err("a node has not finished joining or draining".into());
        }
        self.check_keys()?;
        for index in self.running_nodes() {
            let (reply, answer) = oneshot::channel();
            let steps = &self.cluster.members[index].steps;
            steps.push(move |member, core| _ = reply.send(member.leftovers(core, has_clients)));
            self.cluster[index].advance(std::time::Duration::ZERO).await;
            match futures_util::FutureExt::now_or_never(answer) {
                Some(Ok(leftovers)) if leftovers.is_empty() => {}
                Some(Ok(leftovers)) => return Err(format!("node {index} still has {leftovers:?}")),
                _ => return Err(format!("node {index} is paused")),
            }
        }
        if let Some(bot) = self.bots.iter().find(|bot| self.bots_connect && !bot.is_playing()) {
            return Err(format!("{} does not play: {:?}", bot.name, bot.failed_logins.last()));
        }
        if self.ledger.open().open_requests > 0 {
            return Err("a request of a client or a handler hangs".into());
        }
        self.ledger.open().check_asks(|index| !matches!(self.hosts[index].state, State::Gone))?;
        self.check_world().await?;
        self.check_tables().await
    }

    /// Each space is on one node, each named one is filled once, and there is one bank.
    async fn check_world(&self) -> Verdict {
        let mut rocks = Vec::new();
        let mut spaces = BTreeSet::new();
        let mut banks = 0;
        for (index, census) in self.censuses().await {
            rocks.extend(census.rocks);
            banks += census
                .entities
                .iter()
                .filter(|(_, target)| matches!(target, Target::Bank(_)))
                .count();
            if !self.hosts[index].has_world && !census.entities.is_empty() {
                return Err(format!("the gateway {index} has {:?}", census.entities));
            }
            if let Some(space) = census.spaces.into_iter().find(|space| !spaces.insert(*space)) {
                return Err(format!("{space:?} is on two nodes"));
            }
        }
        let mut wanted = Vec::from_iter((0..self.plan.isles).map(game::isle));
        wanted.push(game::HALL.into());
        wanted.sort();
        rocks.sort();
        if rocks != wanted || banks != 1 {
            return Err(format!("there are {banks} banks, and the rocks of {rocks:?}"));
        }
        Ok(())
    }

    /// No key names a node that is gone, and each node that runs has one.
    fn check_keys(&self) -> Verdict {
        let running = self.running_nodes().into_iter().map(|index| self.cluster.members[index].id);
        let running = BTreeSet::from_iter(running);
        let mut leases = BTreeSet::new();
        for (name, entry) in self.cluster.broker.keys() {
            match Key::parse(&name) {
                Some(Key::Member(node)) => _ = leases.insert(node),
                Some(key @ Key::Space(_)) => {
                    let record: SpaceRecord = records::read(&key, &entry.value).unwrap();
                    if !running.contains(&record.node) {
                        return Err(format!("the key {name} is stale: {record:?}"));
                    }
                }
                _ => {}
            }
        }
        if leases != running {
            return Err(format!("the leases are {leases:?}, and the nodes {running:?}"));
        }
        Ok(())
    }

    /// Each durable call has been made, and no node that runs has a value reserved.
    async fn check_tables(&mut self) -> Verdict {
        let query = sqlx::query_as("SELECT id, state, receiver_row FROM _xmldef_calls");
        let calls: Vec<(i64, String, i64)> = query.fetch_all(&mut self.database).await.unwrap();
        if !calls.is_empty() {
            return Err(format!(
                "durable calls still wait, each with its state and row: {calls:?}"
            ));
        }
        let query = sqlx::query_scalar("SELECT writer FROM _xmldef_keys");
        let holders: Vec<i64> = query.fetch_all(&mut self.database).await.unwrap();
        for index in self.running_nodes() {
            if holders.contains(&self.cluster.members[index].id.writer()) {
                return Err(format!("node {index} still has a value reserved"));
            }
        }
        Ok(())
    }

    /// No client has kept the rock of a space that it has left.
    fn check_views(&self) -> Verdict {
        for bot in &self.bots {
            if bot
                .connection
                .as_ref()
                .is_some_and(|connection| connection.client.all::<Rock>().count() > 1)
            {
                return Err(format!("{} sees several spaces", bot.name));
            }
        }
        Ok(())
    }
}
