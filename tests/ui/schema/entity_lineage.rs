mod protocol {
    xmldef_macros::include_xmldef!("entity_lineage/manifest.xml");
}

fn main() {}
