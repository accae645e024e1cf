mod protocol {
    xmldef_macros::include_xmldef!("duplicate_type_name/manifest.xml");
}

fn main() {}
