mod protocol {
    xmldef_macros::include_xmldef!("def_names_a_modules_type/manifest.xml");
}

fn main() {}
