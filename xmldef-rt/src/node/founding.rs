//! What one node does for the whole game as it starts: the singletons, the declared spaces and `on_start`.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use super::cluster::Founding;
use super::core::{Core, Errand};
use super::error::{NodeError, NodeErrorKind, Result};
use super::handle::Node;
use super::job::{Job, Outcome, Reply, Request, RowKey, Rule, Target};
use super::registry::Registry;
use crate::entity::World;

/// How long a node that takes the singletons over waits for a database that is away.
const SINGLETON_PAUSE: Duration = Duration::from_secs(1);

impl Node {
    /// The founding does not keep the node alive while it waits to be called.
    pub(super) fn founding(&self, singletons: Vec<usize>, on_start: Vec<Rule>) -> Founding {
        let shared = Arc::downgrade(&self.shared);
        Box::new(move || {
            Box::pin(async move {
                let node = Node { shared: shared.upgrade().ok_or_else(NodeError::stopped)? };
                node.set_up(singletons, on_start).await
            })
        })
    }

    async fn set_up(&self, singletons: Vec<usize>, on_start: Vec<Rule>) -> Result {
        let tell_if_running = |core: &mut Core, reply: Reply| {
            let _ = reply.send(Ok(Box::new(Result::Ok(!core.is_starting))));
        };
        let is_takeover = self.ask::<bool, NodeError>(tell_if_running).await?;
        for kind in singletons {
            // A running game must not lose one node after the other to an outage.
            while let Err(error) = self.load_singleton(kind).await {
                if !is_takeover || error.kind() != NodeErrorKind::Unavailable {
                    return Err(error);
                }
                sleep(SINGLETON_PAUSE).await;
            }
        }
        self.open_spaces().await?;
        for set_up in on_start {
            let turn = |world: &mut World| -> Result {
                set_up(world);
                Ok(())
            };
            self.turn(turn).await.map_err(|error| error.about("`on_start` has failed"))?;
        }
        let _ = self.shared.inputs.send(Box::new(|core| core.is_starting = false));
        Ok(())
    }

    async fn open_spaces(&self) -> Result {
        let open = |core: &mut Core, reply| {
            if core.is_clustered {
                return core.errands.push(Errand::OpenSpaces(reply));
            }
            let spaces = core.declared_spaces.clone();
            let fill_all = |world: &mut World| {
                for (name, fill) in spaces {
                    let space = world.create_space(&name).map_err(NodeError::faulty)?;
                    fill(world, space);
                }
                Ok(Outcome::of(Result::Ok(())))
            };
            core.run_handler(fill_all, reply, true);
        };
        let opened: Result = self.ask(open).await;
        opened.map_err(|error| error.about("a space cannot be filled"))
    }

    async fn load_singleton(&self, kind: usize) -> Result {
        let entity_type = &self.shared.model.types[kind];
        let table = self.shared.store.table(entity_type)?;
        let row = match self.shared.store.row_ids(&table).await?[..] {
            [] => None,
            [id] => Some(RowKey { kind, id }),
            ref ids => {
                let fault =
                    format!("`{}` is a singleton, but has {} rows", entity_type.name(), ids.len());
                return Err(NodeError::faulty(fault));
            }
        };
        if let Some(row) = row {
            self.locate(Target::Row(row)).await?;
        }
        let note = move |world: &mut World, entity| {
            let registry = Registry::of_mut(world);
            let id = registry.row_of(entity).map(|row| row.id);
            registry.singletons.insert(kind, id);
            Outcome::of(Result::Ok(()))
        };
        self.ask(move |core, reply| {
            if let Some(row) = row {
                core.registry_mut().singletons.insert(kind, Some(row.id));
                return drop(reply.send(Ok(Box::new(Result::Ok(())))));
            }
            // What an earlier founder has told this node is of no row that is stored.
            core.registry_mut().singletons.remove(&kind);
            let job = Job::Handler(Box::new(note), reply);
            core.request(Request::Create(core.default_values(kind), job));
        })
        .await
    }
}
