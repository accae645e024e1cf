mod protocol {
    xmldef_macros::include_xmldef!("bad_rule/manifest.xml");
}

fn main() {}
