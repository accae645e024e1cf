mod protocol {
    xmldef_macros::include_xmldef!("missing_response_type/manifest.xml");
}

fn main() {}
