mod protocol {
    xmldef_macros::include_xmldef!("recased_collision/manifest.xml");
}

fn main() {}
