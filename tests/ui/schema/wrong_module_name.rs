mod protocol {
    xmldef_macros::include_xmldef!("wrong_module_name/manifest.xml");
}

fn main() {}
