mod protocol {
    xmldef_macros::include_xmldef!("duplicate_type_id/manifest.xml");
}

fn main() {}
