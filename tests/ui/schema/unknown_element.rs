mod protocol {
    xmldef_macros::include_xmldef!("unknown_element/manifest.xml");
}

fn main() {}
