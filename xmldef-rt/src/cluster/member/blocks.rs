//! Drawing blocks of ids. They are handed out in a circle, and one that is still in use is skipped.

use super::Member;
use crate::cluster::message::{Asker, Question, Reply};
use crate::cluster::records::{self, Key, Stage};
use crate::entity::world::{BLOCK_COUNT, IdBlocks};
use crate::node::Core;

#[derive(Default)]
pub(super) struct Blocks {
    /// How many have been handed out, as far as this node has seen.
    pub count: u64,
    is_drawing: bool,
    pub has_any: bool,
}

impl Member {
    pub(super) fn keep_ids_ready(&mut self, core: &Core) {
        let may_draw =
            self.keys.is_caught_up && self.stage != Stage::Closing && !self.blocks.is_drawing;
        if !may_draw || !core.world.id_blocks().is_low() {
            return;
        }
        self.blocks.is_drawing = true;
        let count = self.blocks.count;
        let revision = self.keys.revision(&Key::Blocks);
        let swap =
            self.bus.swap(&Key::Blocks.to_string(), revision, Some(records::write(&(count + 1))));
        self.request(swap, move |member, core, outcome| {
            if let Ok(Some(_)) = outcome {
                member.steps.push(move |member, core| member.check_block(core, count));
                return;
            }
            if let Ok(None) = outcome {
                member.note_refused_write(core, Key::Blocks, revision);
            }
            member.blocks.is_drawing = false;
            // The change that made it fail may have been seen while it was under way.
            member.keys.are_changed |= member.blocks.count != count;
        });
    }

    fn check_block(&mut self, core: &mut Core, count: u64) {
        let block = (count % u64::from(BLOCK_COUNT)) as u32;
        if count < u64::from(BLOCK_COUNT) {
            return self.take_block(core, Some(block));
        }
        self.ask_all(
            || Question::UsesBlock(block),
            move |member, core, replies| {
                let is_free = replies.iter().all(|reply| matches!(reply, Reply::Done));
                member.take_block(core, is_free.then_some(block));
            },
        );
    }

    fn take_block(&mut self, core: &mut Core, block: Option<u32>) {
        if let Some(block) = block {
            core.world.id_blocks_mut().add(block);
            self.blocks.has_any = true;
            self.lease.has_news = true;
        }
        self.blocks.is_drawing = false;
        self.keys.are_changed = true;
    }

    pub(super) fn tell_use_of_block(&mut self, core: &mut Core, asker: Asker, block: u32) {
        let mut ids = core.world.ids();
        ids.extend(core.world.spaces().into_iter().filter_map(|space| space.serial()));
        ids.extend(self.directory.known_ids());
        ids.extend(self.deeds.held_ids());
        let is_used = core.world.id_blocks().has_unused_in(block)
            || ids.into_iter().any(|id| IdBlocks::block_of(id) == block);
        if !is_used {
            core.world.id_blocks_mut().forget(block);
        }
        self.answer(core, asker, if is_used { Reply::Yes } else { Reply::Done });
    }
}
