mod protocol {
    xmldef_macros::include_xmldef!("duplicate_route_id/manifest.xml");
}

fn main() {}
