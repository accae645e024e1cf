//! The space that a client is in.

use super::Replicas;
use super::listener::guarded;
use crate::base::DecodeErrorKind as Kind;
use crate::entity::ids::SpaceId;
use crate::entity::record::{MAX_BYTES, Take};
use crate::entity::space::SpaceInfo;
use crate::wire::Input;

/// Far more than a world sends. Each key takes memory beside its bytes.
const MAX_KEYS: usize = 1 << 16;

/// What has become of a client's [space](Replicas::space).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpaceEvent<'a> {
    /// The client is in another space than before, and has all its data.
    Entered,
    /// The data under this key was set or removed.
    Changed(&'a str),
    /// The client is now in no space that has a name or data.
    Left,
}

pub(super) type SpaceHook = Box<dyn FnMut(&Replicas, SpaceEvent<'_>) + Send>;

impl Replicas {
    /// The space that the client's own entity is in, if that has a name or data.
    pub fn space(&self) -> Option<&SpaceInfo> {
        self.space.as_ref()
    }

    /// Runs `hook` when the client's [space](Self::space) or its data changes. For a new space, that is
    /// before any entity there has `entered`.
    pub fn on_space(&mut self, hook: impl FnMut(&Replicas, SpaceEvent<'_>) + Send + 'static) {
        self.on_space = Some(Box::new(hook));
    }

    pub(super) fn read_space<'a>(
        &mut self,
        mut contents: Input<'_>,
    ) -> Result<Option<SpaceEvent<'a>>, Kind> {
        if contents.is_empty() {
            return Ok(self.space.take().map(|_| SpaceEvent::Left));
        }
        let id = SpaceId(contents.number()? as u32);
        let mut space = SpaceInfo::new(id, contents.text()?);
        for _ in 0..contents.number()? {
            set(&mut space, contents.text()?, Some(contents.text()?))?;
        }
        self.space = Some(space);
        Ok(Some(SpaceEvent::Entered))
    }

    pub(super) fn read_space_data<'a>(
        &mut self,
        mut contents: Input<'a>,
    ) -> Result<Option<SpaceEvent<'a>>, Kind> {
        let Some(space) = &mut self.space else { return Ok(None) };
        let key = contents.text()?;
        let text = if contents.is_empty() { None } else { Some(contents.text()?) };
        set(space, key, text)?;
        Ok(Some(SpaceEvent::Changed(key)))
    }

    pub(super) fn forget_space(&mut self) {
        if self.space.take().is_some() {
            self.tell_space(SpaceEvent::Left);
        }
    }

    pub(super) fn tell_space(&mut self, event: SpaceEvent<'_>) {
        if let Some(mut hook) = self.on_space.take() {
            guarded(|| hook(self, event));
            self.on_space = Some(hook);
        }
    }
}

fn set(space: &mut SpaceInfo, key: &str, text: Option<&str>) -> Result<(), Kind> {
    space.set(key, text);
    if space.data().len() > MAX_KEYS || space.data_bytes() > MAX_BYTES {
        return Err(Kind::TooLarge);
    }
    Ok(())
}
