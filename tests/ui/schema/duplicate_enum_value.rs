mod protocol {
    xmldef_macros::include_xmldef!("duplicate_enum_value/manifest.xml");
}

fn main() {}
