//! Two modules of the schema language.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let modules = "<module name='base' path='base.xml'/><module name='shapes' path='shapes.xml'/>";
    xmldef_fuzz::compile(modules, &["base.xml", "shapes.xml"], input);
});
