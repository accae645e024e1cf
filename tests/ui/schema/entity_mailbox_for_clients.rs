mod game {
    xmldef_macros::include_xmldef!("entity_mailbox_for_clients/entities.xml");
}

use game::entities::avatar::Property;

fn main() {
    let _ = Property::Hp(1);
}
