mod protocol {
    xmldef_macros::include_xmldef!("bad_packed/manifest.xml");
}

fn main() {}
