mod protocol {
    xmldef_macros::include_xmldef!("empty_enum/manifest.xml");
}

fn main() {}
