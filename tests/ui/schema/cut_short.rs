mod protocol {
    xmldef_macros::include_xmldef!("cut_short/manifest.xml");
}

fn main() {}
