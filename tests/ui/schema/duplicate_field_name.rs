mod protocol {
    xmldef_macros::include_xmldef!("duplicate_field_name/manifest.xml");
}

fn main() {}
