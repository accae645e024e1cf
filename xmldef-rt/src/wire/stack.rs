//! How deep the stack is.

/// The address of the top of the stack, which falls with each call.
///
/// Plainly the address of a local, but AddressSanitizer and Miri keep those elsewhere.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn stack_pointer() -> usize {
    std::cfg_select! {
        miri => { usize::MAX }
        target_arch = "x86_64" => {
            let address;
            // SAFETY: the instruction only copies one register to another.
            unsafe { std::arch::asm!("mov {}, rsp", out(reg) address, options(nomem, nostack)) };
            address
        }
        target_arch = "aarch64" => {
            let address;
            // SAFETY: the instruction only copies one register to another.
            unsafe { std::arch::asm!("mov {}, sp", out(reg) address, options(nomem, nostack)) };
            address
        }
        _ => {
            let local = 0_u8;
            std::hint::black_box(&raw const local).addr()
        }
    }
}
