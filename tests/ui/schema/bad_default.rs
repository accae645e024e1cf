mod protocol {
    xmldef_macros::include_xmldef!("bad_default/manifest.xml");
}

fn main() {}
