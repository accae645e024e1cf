mod protocol {
    xmldef_macros::include_xmldef!("unknown_type/manifest.xml");
}

fn main() {}
