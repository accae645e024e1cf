mod protocol {
    xmldef_macros::include_xmldef!("bad_oneof/manifest.xml");
}

fn main() {}
