mod protocol {
    xmldef_macros::include_xmldef!("route_id_zero/manifest.xml");
}

fn main() {}
