mod protocol {
    xmldef_macros::include_xmldef!("alias_cycle/manifest.xml");
}

fn main() {}
