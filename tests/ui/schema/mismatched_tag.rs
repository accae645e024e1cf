mod protocol {
    xmldef_macros::include_xmldef!("mismatched_tag/manifest.xml");
}

fn main() {}
