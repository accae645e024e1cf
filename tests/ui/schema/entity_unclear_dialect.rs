mod game {
    xmldef_macros::include_xmldef!("entity_unclear_dialect/entities.xml");
}

use game::entities::avatar::Property;

fn main() {
    let _ = Property::Hp(1);
}
