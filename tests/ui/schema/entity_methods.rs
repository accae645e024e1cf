mod protocol {
    xmldef_macros::include_xmldef!("entity_methods/manifest.xml");
}

fn main() {}
