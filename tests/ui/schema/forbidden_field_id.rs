mod protocol {
    xmldef_macros::include_xmldef!("forbidden_field_id/manifest.xml");
}

fn main() {}
