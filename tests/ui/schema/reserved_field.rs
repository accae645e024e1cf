mod protocol {
    xmldef_macros::include_xmldef!("reserved_field/manifest.xml");
}

fn main() {}
