//! What has changed between two versions of a schema, and whom that hurts.
//!
//! Names do not go on the wire. So types are paired by where they are used,
//! starting from routes and entity members, and only then by name.

mod access;
mod durable;
mod entities;
mod enums;
mod finding;
mod methods;
mod references;
mod reserved;
mod routes;
mod stored;
mod structs;
mod swaps;
mod types;
mod validation;

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt::Display;

use xmldef_descriptor::resolved::Model;
use xmldef_descriptor::{Descriptor, Entities};

use crate::source::Order;
use references::Referents;

pub use finding::{Finding, Hurt};
pub(crate) use methods::MethodsByName;

/// Every change from `old` to `new` that a rule knows, the breaking ones first.
///
/// `old` may be a client profile. What is merely added is safe, and not listed.
///
/// ```
/// let old = xmldef_build::load("templates/init/protocol/manifest.xml")?.descriptor;
/// let mut new = old.clone();
/// new.methods[0].requires_auth = true;
///
/// let findings = xmldef_build::diff(&old, &new);
/// assert_eq!((findings[0].rule, findings[0].is_breaking()), ("ROUTE_AUTH_REQUIRED", true));
/// # Ok::<(), xmldef_build::Error>(())
/// ```
pub fn diff(old: &Descriptor, new: &Descriptor) -> Vec<Finding> {
    let mut diff = Diff {
        old: &Model::new(old),
        new: &Model::new(new),
        pending: VecDeque::new(),
        paired: HashSet::new(),
        successors: HashMap::new(),
        admits_absence: HashMap::new(),
        referents: Referents::new(old, new),
        findings: Vec::new(),
    };
    if old.package.id != new.package.id {
        let message = format!("the packageId is now `{}`", new.package.id);
        diff.report("PACKAGE_RENAMED", &old.package.id, message, Hurt::OldClients);
    }
    diff.routes(old, new);
    diff.entities(old, new);
    diff.compare_pending();
    diff.unused_types();

    let mut findings = diff.findings;
    findings.order_by(|a, b| (a.hurts, &a.place).cmp(&(b.hurts, &b.place)));
    findings
}

struct Diff<'a> {
    old: &'a Model<'a>,
    new: &'a Model<'a>,
    /// The ids of structs or enums that are still to be compared, and whom their bytes concern.
    pending: VecDeque<(u32, u32, Hurt)>,
    /// Each pair of an old and a new type id that has been pending.
    paired: HashSet<(u32, u32)>,
    /// For each old type that is paired, the last of the new ones.
    successors: HashMap<u32, u32>,
    /// For each new struct that was asked about, whether one that is absent passes its rules.
    admits_absence: HashMap<u32, bool>,
    referents: Referents<'a>,
    findings: Vec<Finding>,
}

impl Diff<'_> {
    /// Whether the old entities are cut down to what clients may know.
    fn is_old_for_clients(&self) -> bool {
        self.old.descriptor().entities.as_ref().is_some_and(Entities::is_client_profile)
    }

    fn report(&mut self, rule: &'static str, place: &str, message: impl Display, hurts: Hurt) {
        let message = message.to_string();
        self.findings.push(Finding { rule, place: place.into(), message, hurts });
    }
}
