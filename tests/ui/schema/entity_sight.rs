mod protocol {
    xmldef_macros::include_xmldef!("entity_sight/manifest.xml");
}

fn main() {}
