mod protocol {
    xmldef_macros::include_xmldef!("duplicate_module_name/manifest.xml");
}

fn main() {}
