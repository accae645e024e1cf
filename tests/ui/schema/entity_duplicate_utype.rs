mod game {
    xmldef_macros::include_xmldef!("entity_duplicate_utype/entities.xml");
}

use game::entities::avatar::Property;

fn main() {
    let _ = Property::Hp(1);
}
