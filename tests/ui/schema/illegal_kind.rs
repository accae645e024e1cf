mod protocol {
    xmldef_macros::include_xmldef!("illegal_kind/manifest.xml");
}

fn main() {}
