//! A node's descriptor in the broker's keys, and comparing it with those of other nodes.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::bus::MAX_VALUE;
use super::compatibility;
use super::records::{Key, MemberRecord, PROTOCOL};
use super::survey::Survey;
use crate::descriptor::Descriptor;

/// A descriptor, cut into pieces that fit into values.
#[derive(Clone)]
pub(super) struct SharedSchema {
    pub digest: String,
    bytes: &'static [u8],
}

/// Judges other nodes by their schemas, each of which it compares once.
pub(super) struct Release {
    pub schema: SharedSchema,
    pub descriptor: Descriptor,
    verdicts: BTreeMap<String, Result<(), String>>,
}

/// Why another node rules this one out.
pub(super) enum Misfit {
    Incompatible(String),
    /// The broker lacks a piece of its schema, which it will write again if it lives.
    Unknown,
}

impl SharedSchema {
    pub fn new(bytes: &'static [u8]) -> Self {
        let hash = hmac_sha256::Hash::hash(bytes);
        let number = u128::from_be_bytes(*hash.first_chunk().expect("it has 32 bytes"));
        Self { digest: format!("{number:032x}"), bytes }
    }

    pub fn pieces(&self) -> Vec<(Key, Bytes)> {
        let mut pieces = Vec::new();
        for (index, piece) in self.bytes.chunks(MAX_VALUE).enumerate() {
            pieces.push((Key::Schema(self.digest.clone(), index), Bytes::from_static(piece)));
        }
        pieces
    }
}

impl Release {
    pub fn new(bytes: &'static [u8], descriptor: Descriptor) -> Self {
        Self { schema: SharedSchema::new(bytes), descriptor, verdicts: BTreeMap::new() }
    }

    pub fn judge(&mut self, survey: &Survey, theirs: &MemberRecord) -> Option<Misfit> {
        let MemberRecord { name, protocol, version, schema, .. } = theirs;
        if *protocol != PROTOCOL {
            return Some(Misfit::Incompatible(format!(
                "its node {name:?} speaks version {protocol} between nodes, and this xmldef version {PROTOCOL}"
            )));
        }
        if *schema == self.schema.digest {
            return None;
        }
        if !self.verdicts.contains_key(schema) {
            let Some(bytes) = join_pieces(survey, theirs) else { return Some(Misfit::Unknown) };
            let verdict = match Descriptor::from_bytes(&bytes) {
                Ok(descriptor) => compatibility::check(&self.descriptor, &descriptor),
                Err(error) => Err(format!("this xmldef cannot read it: {error}")),
            };
            self.verdicts.insert(schema.clone(), verdict);
        }
        let difference = self.verdicts[schema].as_ref().err()?;
        Some(Misfit::Incompatible(format!(
            "its node {name:?} has a schema of version {version:?} that is not compatible: {difference}"
        )))
    }
}

fn join_pieces(survey: &Survey, node: &MemberRecord) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for index in 0..node.schema_pieces {
        bytes.extend_from_slice(survey.values.get(&Key::Schema(node.schema.clone(), index))?);
    }
    Some(bytes)
}
