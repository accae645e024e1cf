mod protocol {
    xmldef_macros::include_xmldef!("duplicate_field_id/manifest.xml");
}

fn main() {}
