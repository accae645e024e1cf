mod protocol {
    xmldef_macros::include_xmldef!("duplicate_enum_name/manifest.xml");
}

fn main() {}
