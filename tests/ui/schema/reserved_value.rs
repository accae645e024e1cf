mod protocol {
    xmldef_macros::include_xmldef!("reserved_value/manifest.xml");
}

fn main() {}
