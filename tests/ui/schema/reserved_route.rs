mod protocol {
    xmldef_macros::include_xmldef!("reserved_route/manifest.xml");
}

fn main() {}
