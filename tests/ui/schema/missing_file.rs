mod protocol {
    xmldef_macros::include_xmldef!("missing_file/manifest.xml");
}

fn main() {}
