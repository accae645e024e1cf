//! A descriptor file. One that loads must be safe for all that reads descriptors.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(descriptor) = xmldef_build::descriptor::Descriptor::from_bytes(input) {
        xmldef_fuzz::use_everywhere(descriptor);
    }
});
