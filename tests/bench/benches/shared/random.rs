//! Seeded random values, from which the workloads are made.

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// Uniform, with both ends included.
    pub fn between(&mut self, low: u64, high: u64) -> u64 {
        low + self.next() % (high - low + 1)
    }

    /// A number whose length in bits is uniform.
    pub fn bits(&mut self, fewest: u64, most: u64) -> u64 {
        let top = 1 << (self.between(fewest, most) - 1);
        top | self.next() & (top - 1)
    }

    pub fn percent(&mut self, chance: u64) -> bool {
        self.between(1, 100) <= chance
    }

    /// A field that is absent nine times out of ten.
    pub fn sometimes<T: Default>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        if self.percent(10) { make(self) } else { T::default() }
    }

    pub fn maybe<T>(&mut self, chance: u64, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.percent(chance) { Some(make(self)) } else { None }
    }

    /// Uniform, from `-most` to `most`.
    pub fn signed(&mut self, most: u64) -> i64 {
        self.between(0, 2 * most) as i64 - most as i64
    }

    pub fn float(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.next() >> 40) as f32 / (1 << 24) as f32)
    }

    pub fn several<T, C: FromIterator<T>>(
        &mut self,
        fewest: u64,
        most: u64,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> C {
        (0..self.between(fewest, most)).map(|_| make(self)).collect()
    }

    pub fn text(&mut self, fewest: u64, most: u64, first: char, last: char) -> String {
        self.several(fewest, most, |random| {
            char::from_u32(random.between(first.into(), last.into()) as u32).unwrap()
        })
    }
}
