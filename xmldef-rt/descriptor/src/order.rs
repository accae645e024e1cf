//! A stable sort that is compiled once.
//!
//! The standard one is compiled anew for each closure, at some 3,000 lines of LLVM IR. The compiler
//! sorts in 50 places, and every user builds it before their own crate.

use std::cmp::Ordering;

/// The slice's `sort`, `sort_by` and `sort_by_key`, for code that a build script depends on.
pub trait Order<T> {
    /// Sorts by `compare`. Equal items keep their order.
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Sorts by `key`.
    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    /// Sorts by the items themselves.
    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        for (a, b) in swaps(self.len(), &|a, b| compare(&self[a], &self[b])) {
            self.swap(a, b);
        }
    }
}

/// The swaps that sort `len` items, which `compare` knows by position.
fn swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    if (1..len).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut sources = Vec::from_iter(0..len);
    sources.sort_by(|a, b| compare(*a, *b));
    let mut swaps = Vec::new();
    for start in 0..len {
        // The item at `start` is passed along its cycle, and each swap settles one place.
        let mut at = start;
        loop {
            let source = std::mem::replace(&mut sources[at], at);
            if source == start {
                break;
            }
            swaps.push((at, source));
            at = source;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::Order;

    #[test]
    fn every_short_list_is_ordered_as_the_standard_sort_does() {
        for len in 0..=6 {
            for number in 0..usize::pow(len, len as u32) {
                let digit = |at: usize| (number / len.pow(at as u32) % len, at);
                let mut ours = Vec::from_iter((0..len).map(digit));
                let mut expected = ours.clone();
                ours.order_by_key(|(key, _)| *key);
                expected.sort_by_key(|(key, _)| *key);
                assert_eq!(ours, expected);
            }
        }
    }
}
