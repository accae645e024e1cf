mod protocol {
    xmldef_macros::include_xmldef!("illegal_direction/manifest.xml");
}

fn main() {}
