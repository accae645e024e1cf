mod protocol {
    xmldef_macros::include_xmldef!("bad_map_key/manifest.xml");
}

fn main() {}
