//! Whom a listener admits.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::{Code, Contract, Hello, Role, Status};

type Hook = dyn Fn(&Hello, Result<(), Status>) -> Result<(), Status> + Send + Sync;

/// Which schemas a listener admits. The default is its own, and the releases that its build script names.
///
/// ```
/// use xmldef_rt::connection::{Code, Policy, Status};
///
/// # let last_release = "";
/// let policy = Policy::default().also_admit([last_release]).decide(|hello, verdict| {
///     if hello.application == b"banned" { Err(Status::new(Code::REFUSED, "go away")) } else { verdict }
/// });
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Policy {
    released: Arc<BTreeSet<String>>,
    admits_any: bool,
    pub(super) shares_descriptor: bool,
    /// Whether the host will judge a resume token. If not, a hello that has one is refused.
    pub(crate) resumes_sessions: bool,
    hook: Option<Arc<Hook>>,
}

impl Policy {
    /// Admits peers with these hashes too, such as those of earlier releases.
    pub fn also_admit(mut self, hashes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Arc::make_mut(&mut self.released).extend(hashes.into_iter().map(Into::into));
        self
    }

    /// Admits every version of the package.
    pub fn admit_any(self) -> Self {
        Self { admits_any: true, ..self }
    }

    /// Gives `hook` the last word. It gets the hello, and the verdict so far.
    pub fn decide(
        self,
        hook: impl Fn(&Hello, Result<(), Status>) -> Result<(), Status> + Send + Sync + 'static,
    ) -> Self {
        Self { hook: Some(Arc::new(hook)), ..self }
    }

    /// Lets anyone download the client descriptor, as `xmldef call` does.
    pub fn share_descriptor(self) -> Self {
        Self { shares_descriptor: true, ..self }
    }

    pub(super) fn judge(
        &self,
        hello: &Hello,
        contract: &Contract,
        remote: Role,
    ) -> Result<(), Status> {
        let verdict = self
            .compare(hello, contract, remote)
            .map_err(|reason| Status::new(Code::SCHEMA_MISMATCH, reason));
        match &self.hook {
            Some(hook) => hook(hello, verdict),
            None => verdict,
        }
    }

    fn compare(&self, hello: &Hello, contract: &Contract, remote: Role) -> Result<(), String> {
        let terms = &contract.0;
        let ours = terms.hashes(remote);
        let is_released = remote == Role::Client && terms.released.contains(&&*hello.hash);
        if hello.hash == ours.root || is_released || self.released.contains(&hello.hash) {
            return Ok(());
        }
        if hello.package_id != terms.package_id {
            return Err(format!(
                "the server speaks the package `{}`, not {:?}",
                terms.package_id, hello.package_id
            ));
        }
        if self.admits_any {
            return Ok(());
        }
        let names: BTreeSet<_> = ours.modules.keys().chain(hello.module_hashes.keys()).collect();
        let differing = names
            .into_iter()
            .filter(|name| ours.modules.get(*name) != hello.module_hashes.get(*name));
        let differing: Vec<_> = differing.map(|name| name.escape_debug().to_string()).collect();
        Err(format!(
            "the schemas differ in the modules: {} (the server has version {})",
            differing.join(", "),
            terms.version
        ))
    }
}

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Policy")
            .field("released", &self.released)
            .field("admits_any", &self.admits_any)
            .finish_non_exhaustive()
    }
}
