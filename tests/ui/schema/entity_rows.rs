mod protocol {
    xmldef_macros::include_xmldef!("entity_rows/manifest.xml");
}

fn main() {}
