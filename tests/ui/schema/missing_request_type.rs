mod protocol {
    xmldef_macros::include_xmldef!("missing_request_type/manifest.xml");
}

fn main() {}
