mod protocol {
    xmldef_macros::include_xmldef!("schema/manifest.xml");
}

struct Game;

impl protocol::handlers::game::Client for Game {}

fn main() {}
