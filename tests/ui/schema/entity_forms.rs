mod protocol {
    xmldef_macros::include_xmldef!("entity_forms/manifest.xml");
}

fn main() {}
