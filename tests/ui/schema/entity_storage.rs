mod protocol {
    xmldef_macros::include_xmldef!("entity_storage/manifest.xml");
}

fn main() {}
