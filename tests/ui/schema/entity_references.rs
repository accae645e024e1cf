mod protocol {
    xmldef_macros::include_xmldef!("entity_references/manifest.xml");
}

fn main() {}
