//! What a test program says to `run.mjs`. On this target all that it prints is lost.

#[link(wasm_import_module = "runner")]
unsafe extern "C" {
    fn print(text: *const u8, len: usize);
    safe fn acknowledge();
}

/// The runner calls this before `main`.
#[unsafe(no_mangle)]
extern "C" fn print_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let text = panic.to_string();
        // SAFETY: the runner reads the `len` bytes of `text`, and keeps no pointer to them.
        unsafe { print(text.as_ptr(), text.len()) };
    }));
}

/// The runner fails a program in which this has not run.
#[test]
fn the_runner_hears_from_a_test() {
    acknowledge();
}
