//! `xmldef_build::diff`, and the released versions that it guards.

mod native;
mod rules;
mod safe_changes;
mod stored;
