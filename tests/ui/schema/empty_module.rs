mod protocol {
    xmldef_macros::include_xmldef!("empty_module/manifest.xml");
}

fn main() {}
