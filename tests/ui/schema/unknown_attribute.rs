mod protocol {
    xmldef_macros::include_xmldef!("unknown_attribute/manifest.xml");
}

fn main() {}
