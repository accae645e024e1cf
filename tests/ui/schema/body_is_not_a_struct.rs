mod protocol {
    xmldef_macros::include_xmldef!("body_is_not_a_struct/manifest.xml");
}

fn main() {}
