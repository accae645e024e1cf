mod realm {
    xmldef_macros::include_xmldef!("../../schemas/realm/manifest.xml");
}

use realm::entities::avatar::{Cell, CellBehaviour, cell};

struct Hero;

impl CellBehaviour for Hero {
    fn say(&mut self, _: &mut Cell<'_>, _: cell::Die) {}
}

fn main() {}
