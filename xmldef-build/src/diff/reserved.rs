//! Asking whether a number is reserved, without a search through every range.

use xmldef_descriptor::NumberRange;

use crate::source::Order;

/// Ranges in the order of their starts. Each ends no earlier than those before it.
pub(super) struct Reserved(Vec<NumberRange>);

impl Reserved {
    pub fn new(mut ranges: Vec<NumberRange>) -> Self {
        ranges.order_by_key(|range| range.start);
        for at in 1..ranges.len() {
            ranges[at].end = ranges[at].end.max(ranges[at - 1].end);
        }
        Self(ranges)
    }

    pub fn contains(&self, number: i32) -> bool {
        let started = self.0.partition_point(|range| range.start <= number);
        self.0[..started].last().is_some_and(|range| number <= range.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_may_overlap_and_come_in_any_order() {
        let ranges = [(8, 9), (-1, 4), (1, 2)].map(|(start, end)| NumberRange { start, end });
        let singles = [6, 2].map(|number| NumberRange { start: number, end: number });
        let reserved = Reserved::new([&ranges[..], &singles].concat());
        let found: Vec<_> = (-3..12).filter(|number| reserved.contains(*number)).collect();
        assert_eq!(found, [-1, 0, 1, 2, 3, 4, 6, 8, 9]);
    }
}
