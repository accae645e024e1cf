//! The MD5 by which KBEngine's clients and servers compare their definitions.

use crate::frontend::entities::markup::Word;

#[derive(Default)]
pub(super) struct Digest(md5::Context);

impl Digest {
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.consume(bytes);
        self
    }

    pub fn text(&mut self, word: &Word) -> &mut Self {
        self.bytes(&word.bytes)
    }

    pub fn id(&mut self, id: usize) -> &mut Self {
        self.bytes(&(id as u16).to_le_bytes())
    }

    pub fn word(&mut self, number: u32) -> &mut Self {
        self.bytes(&number.to_le_bytes())
    }

    pub fn finish(self) -> String {
        hex::encode_upper(*self.0.finalize())
    }
}
