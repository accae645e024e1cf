mod protocol {
    xmldef_macros::include_xmldef!("no_follow_on_errors/manifest.xml");
}

use protocol::game::*;
use protocol::*;

fn main() {
    let hero = Hero { hp: 1 };
    let _: protocol::game::Hero = hero;
    let _ = xmldef_rt::Packet::to_server::<routes::HeroSpawn>(&hero);
    assert_eq!(routes::HERO_SPAWN, 1);
}
