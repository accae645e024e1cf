mod protocol {
    xmldef_macros::include_xmldef!("struct_cycle/manifest.xml");
}

fn main() {}
