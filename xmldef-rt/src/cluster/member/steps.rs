//! Going on with a member's work from a callback, or from another task.

use tokio::sync::mpsc;

use super::Member;
use crate::node::Core;

pub(in crate::cluster) type Step = Box<dyn FnOnce(&mut Member, &mut Core) + Send>;

/// Brings steps to a member from its core's callbacks, and from other tasks.
#[derive(Clone)]
pub(in crate::cluster) struct Steps(mpsc::UnboundedSender<Step>);

impl Steps {
    pub fn channel() -> (Self, mpsc::UnboundedReceiver<Step>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (Self(sender), receiver)
    }

    pub fn push(&self, step: impl FnOnce(&mut Member, &mut Core) + Send + 'static) {
        // A node that has stopped has no use for it.
        let _ = self.0.send(Box::new(step));
    }

    /// A callback for the core, which goes on with `step`.
    pub(super) fn then<T: Send + 'static, F>(&self, step: F) -> impl FnOnce(T) + Send + use<T, F>
    where
        F: FnOnce(&mut Member, &mut Core, T) + Send + 'static,
    {
        let steps = self.clone();
        move |value| steps.push(move |member, core| step(member, core, value))
    }
}
