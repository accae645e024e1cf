//! Keeps one message within its limits.

use std::cell::Cell;

use super::Decoded;
use crate::base::error::Located;
use crate::base::{DecodeError, DecodeErrorKind as Kind, Limits};
use crate::wire::stack_pointer;

/// What is left of both limits at one place in a message.
#[derive(Clone, Copy)]
pub struct Allowance<'a> {
    pub(crate) budget: &'a Budget,
    /// How many more levels may be entered.
    pub(crate) depth: u32,
    /// Whether this code runs for each item of a list, and so is worth more bytes of the program.
    /// The optimiser knows this, so it costs nothing to ask.
    pub(crate) is_in_loop: bool,
}

impl<'a> Allowance<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(budget: &'a Budget, depth: u32) -> Self {
        Self { budget, depth, is_in_loop: false }
    }
}

/// The stack that one message may take under the default limits. A thread has 2 MiB by default.
const MAX_STACK: usize = 3 << 19;

/// The heap and the stack that a decoder may still take.
pub struct Budget {
    /// It is charged with capacity, not length, and before the allocation is made.
    bytes: Cell<i64>,
    /// The address below which the stack may not grow.
    stack_floor: usize,
}

impl Budget {
    /// A budget of so many `bytes` of heap, and of any stack.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(bytes: usize) -> Self {
        // No allocation may be larger. With a `usize` of 32 bits, a message could ask for one that is.
        let bytes = isize::try_from(bytes).unwrap_or(isize::MAX) as i64;
        Self { bytes: Cell::new(bytes), stack_floor: 0 }
    }

    /// The budget of generated code. A level takes as much stack as its struct needs, so the depth
    /// alone does not bound that.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn with_stack(limits: Limits) -> Self {
        let shares = limits.max_depth.div_ceil(Limits::DEFAULT.max_depth).max(1);
        let stack = MAX_STACK.saturating_mul(shares as usize);
        Self { stack_floor: stack_pointer().saturating_sub(stack), ..Self::new(limits.max_memory) }
    }

    /// Refuses to go deeper if the stack is used up. Each way in which a struct can hold itself calls it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn check_stack(&self) -> Result<(), Kind> {
        if stack_pointer() < self.stack_floor { Err(Kind::TooDeep) } else { Ok(()) }
    }

    /// How much is gone of the `bytes` that it began with.
    pub(crate) fn spent(&self, bytes: usize) -> usize {
        Self::new(bytes).bytes.get().saturating_sub(self.bytes.get()) as usize
    }

    /// Counts memory that a reused value holds already. Nothing grows
    /// here, so the check can wait for the next allocation or the end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn retain(&self, bytes: usize) {
        self.bytes.set(self.bytes.get().wrapping_sub(bytes as i64));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn retain_vec<T>(&self, vec: &Vec<T>) {
        self.retain(vec.capacity() * size_of::<T>());
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn check(&self) -> Result<(), Kind> {
        if self.bytes.get() < 0 { Err(Kind::TooLarge) } else { Ok(()) }
    }

    /// The `outcome` of decoding the message called `name`, with the last check made.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn settle(&self, outcome: Decoded, name: &str) -> Decoded {
        #[cold]
        #[inline(never)]
        fn failure(outcome: Decoded, name: &str) -> DecodeError {
            outcome.err().unwrap_or_else(|| Kind::TooLarge.into()).within(name)
        }
        if outcome.is_ok() && self.check().is_ok() { Ok(()) } else { Err(failure(outcome, name)) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn spend(&self, bytes: usize) -> Result<(), Kind> {
        self.retain(bytes);
        self.check()
    }

    /// Makes room in `vec` for `additional` more items.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn reserve<T>(&self, vec: &mut Vec<T>, additional: usize) -> Result<(), Kind> {
        if vec.capacity() - vec.len() >= additional {
            return Ok(());
        }
        if vec.capacity() > 0 {
            return self.grow(vec, additional, 0);
        }
        self.spend(additional.saturating_mul(size_of::<T>()))?;
        *vec = Vec::with_capacity(additional);
        Ok(())
    }

    /// Grows `vec` to fit `additional` more items, and if it can by the `expected` number.
    #[inline(never)]
    pub(crate) fn grow<T>(
        &self,
        vec: &mut Vec<T>,
        additional: usize,
        expected: usize,
    ) -> Result<(), Kind> {
        let size = size_of::<T>().max(1);
        let affordable = usize::try_from(self.bytes.get().max(0)).unwrap_or(usize::MAX) / size;
        let needed = vec.len().saturating_add(additional) - vec.capacity();
        if needed > affordable {
            return Err(Kind::TooLarge);
        }
        // Doubling, but never into more than half of what is left for other fields.
        let wanted = vec.capacity().max(expected).min(affordable / 2);
        let extra = needed.max(wanted);
        self.retain(extra * size);
        if vec.is_empty() {
            *vec = Vec::with_capacity(vec.capacity() + extra);
        } else {
            vec.reserve_exact(vec.capacity() + extra - vec.len());
        }
        Ok(())
    }
}
