mod protocol {
    xmldef_macros::include_xmldef!("module_cycle/manifest.xml");
}

fn main() {}
