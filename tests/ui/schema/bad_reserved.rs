mod protocol {
    xmldef_macros::include_xmldef!("bad_reserved/manifest.xml");
}

fn main() {}
