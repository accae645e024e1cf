//! Lends a value to the functions that Lua calls on this thread.
//!
//! mlua's scopes do that safely, but make and finalise a userdata for each loan. A tick makes one
//! loan for each method and hook that it runs.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::Cell;
use std::ptr::NonNull;

#[derive(Clone, Copy)]
struct Loan {
    /// Tells one Lua state's loan from another's.
    borrower: usize,
    value: NonNull<dyn Any>,
}

thread_local! {
    /// Invariant: a loan is here only while its [`lend`] runs and no [`borrow`] has the value.
    static LOAN: Cell<Option<Loan>> = const { Cell::new(None) };
}

/// Puts an earlier state of [`LOAN`] back, also after a panic.
struct Restoring(Option<Loan>);

impl Drop for Restoring {
    #[inline]
    fn drop(&mut self) {
        LOAN.set(self.0);
    }
}

/// Lets `borrower` [borrow] `value` while `work` runs.
#[inline]
pub(in crate::lua) fn lend<T>(borrower: usize, value: &mut dyn Any, work: impl FnOnce() -> T) -> T {
    let _earlier = Restoring(LOAN.replace(Some(Loan { borrower, value: NonNull::from(value) })));
    work()
}

/// Gives `work` the value of the innermost loan, if that is to `borrower` and is not in use.
#[inline]
pub(in crate::lua) fn borrow<Value: Any, T>(
    borrower: usize,
    work: impl FnOnce(&mut Value) -> T,
) -> Option<T> {
    let taken = Restoring(LOAN.take());
    let mut loan = taken.0.filter(|loan| loan.borrower == borrower)?;
    // SAFETY: by the invariant, the `lend` that holds the only reference is still running on this
    // thread. The loan is out of `LOAN` until `work` returns, so no second reference can be made.
    let value = unsafe { loan.value.as_mut() };
    Some(work(value.downcast_mut()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(borrower: usize) -> Option<u32> {
        borrow(borrower, |number: &mut u32| *number)
    }

    #[test]
    fn a_value_has_one_borrower_at_a_time_and_none_after_its_loan() {
        lend(1, &mut 7_u32, || {
            assert_eq!([read(1), read(2)], [Some(7), None]);
            borrow(1, |number: &mut u32| {
                assert_eq!(read(1), None);
                assert_eq!(lend(1, number, || read(1)), Some(7));
                assert_eq!(read(1), None);
            });
            assert_eq!(read(1), Some(7));
        });
        assert_eq!(read(1), None);
    }
}
