mod protocol {
    xmldef_macros::include_xmldef!("bad_type_syntax/manifest.xml");
}

fn main() {}
