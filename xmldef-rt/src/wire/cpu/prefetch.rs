//! Asking the processor for memory that will be read soon.

const LINE_BYTES: usize = 64;

/// Beyond this, the processor notices by itself that memory is read in order.
const MAX_BYTES: usize = 512;

/// Starts to bring `value` into the cache, and does not wait for it.
#[inline]
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    // The value may start as late in a line as its alignment allows.
    let overhang = LINE_BYTES.saturating_sub(align_of_val(value));
    prefetch_at(std::ptr::from_ref(value).cast(), size_of_val(value) + overhang);
}

/// Starts to bring so many bytes into the cache. They need not hold anything yet.
#[inline]
pub(crate) fn prefetch_at(start: *const u8, len: usize) {
    for line in 0..len.min(MAX_BYTES).div_ceil(LINE_BYTES) {
        prefetch_line(start.wrapping_add(line * LINE_BYTES));
    }
}

#[cfg(all(target_arch = "x86_64", not(miri)))]
#[inline]
fn prefetch_line(address: *const u8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: Every x86-64 has SSE, and a prefetch of any address is only a hint.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

#[cfg(all(target_arch = "aarch64", not(miri)))]
#[inline]
fn prefetch_line(address: *const u8) {
    // SAFETY: A prefetch of any address is only a hint.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}

#[cfg(not(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri))))]
#[inline]
fn prefetch_line(_: *const u8) {}
