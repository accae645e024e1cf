mod protocol {
    xmldef_macros::include_xmldef!("kind_contradicts_types/manifest.xml");
}

fn main() {}
