mod protocol {
    xmldef_macros::include_xmldef!("bad_name/manifest.xml");
}

fn main() {}
