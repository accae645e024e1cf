//! Telling a client which space it is in, and of changes to that space's data.

use std::sync::Arc;

use super::viewer::Viewer;
use crate::entity::record::{NOBODY, Put, control};
use crate::entity::space::SpaceInfo;

/// Brings the viewer's copy of its space to `now`. Unless `sends_changes`, only another space is sent.
#[inline]
pub(super) fn write(
    viewer: &mut Viewer,
    now: Option<&Arc<SpaceInfo>>,
    sends_changes: bool,
    out: &mut Vec<u8>,
) {
    match (&viewer.space, now) {
        (None, None) => return,
        (Some(_), None) => out.put_control(NOBODY, control::SPACE, None, &[]),
        (Some(told), Some(now)) if told.id() == now.id() => {
            if Arc::ptr_eq(told, now) || !sends_changes {
                return;
            }
            write_changes(told, now, out);
        }
        (_, Some(now)) => write_whole(now, out),
    }
    viewer.space = now.cloned();
}

fn write_whole(space: &SpaceInfo, out: &mut Vec<u8>) {
    let mut contents = Vec::new();
    contents.put_delimited(space.name().as_bytes());
    contents.put_number(space.data().len());
    for (key, text) in space.data() {
        contents.put_delimited(key.as_bytes());
        contents.put_delimited(text.as_bytes());
    }
    out.put_control(NOBODY, control::SPACE, Some(space.id().0 as usize), &contents);
}

fn write_changes(told: &SpaceInfo, now: &SpaceInfo, out: &mut Vec<u8>) {
    for (key, _) in told.data() {
        if now.get(key).is_none() {
            write_change(key, None, out);
        }
    }
    for (key, text) in now.data() {
        // A text that has not been set again is the very same, and need not be read.
        let is_known = |old: &str| std::ptr::eq(old, text) || old == text;
        if !told.get(key).is_some_and(is_known) {
            write_change(key, Some(text), out);
        }
    }
}

fn write_change(key: &str, text: Option<&str>, out: &mut Vec<u8>) {
    let mut contents = Vec::new();
    contents.put_delimited(key.as_bytes());
    if let Some(text) = text {
        contents.put_delimited(text.as_bytes());
    }
    out.put_control(NOBODY, control::SPACE_DATA, None, &contents);
}
