mod protocol {
    xmldef_macros::include_xmldef!("duplicate_method_name/manifest.xml");
}

fn main() {}
