mod protocol {
    xmldef_macros::include_xmldef!("client_reaches_server_type/manifest.xml");
}

fn main() {}
