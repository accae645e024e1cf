mod protocol {
    xmldef_macros::include_xmldef!("entity_members/manifest.xml");
}

fn main() {}
