mod protocol {
    xmldef_macros::include_xmldef!("missing_item_type/manifest.xml");
}

fn main() {}
