//! A client that draws its view in the terminal.

use std::io::{IsTerminal, Write, stdout};

use xmldef_rt::entity::Pose;
use xmldef_rt::tokio::Router;

use super::{PATIENCE, Session};
use crate::Outcome;
use crate::protocol::entities::avatar::Avatar;
use crate::protocol::entities::monster::Monster;

const COLUMNS: usize = 61;
const ROWS: usize = 19;
/// The metres of one character, which is about twice as high as it is wide.
const SCALE: [f32; 2] = [1.0, 2.2];

const LEGEND: &str = "W you   @ avatar   w wolf   b boar   x corpse";
const HOME_AND_CLEAR: &str = "\x1b[H\x1b[J";

pub async fn run(address: &str, frames: Option<u32>) -> Outcome {
    let addresses = vec![address.into()];
    let mut session = Session::connect(addresses, "watcher", Router::new(), PATIENCE).await?;
    session.enter().await?;
    let clear = if stdout().is_terminal() { HOME_AND_CLEAR } else { "" };
    for _ in 0..frames.unwrap_or(u32::MAX) {
        match session.frame().await.and_then(|()| picture(&session)) {
            Ok(picture) => stdout().write_all(format!("{clear}{picture}").as_bytes())?,
            Err(error) => session.recover(error).await?,
        }
    }
    Ok(())
}

fn picture(session: &Session) -> Outcome<String> {
    let mut map = Map { centre: session.avatar()?.pose(), symbols: [['.'; COLUMNS]; ROWS] };
    for monster in session.replicas.all::<Monster>() {
        match monster.kind.chars().next() {
            Some(initial) if monster.combat.hp > 0 => map.mark(monster.pose(), initial),
            _ => map.mark(monster.pose(), 'x'),
        }
    }
    let mut others = Vec::new();
    for avatar in session.replicas.all::<Avatar>() {
        if avatar.is_own() {
            map.mark(avatar.pose(), 'W');
        } else {
            map.mark(avatar.pose(), '@');
            others.push(format!("{} (level {})", avatar.name.escape_debug(), avatar.level));
        }
    }
    others.truncate(4);

    let mut rows = String::new();
    for row in map.symbols {
        rows.extend(row);
        rows.push('\n');
    }
    let count = session.replicas.ids().count();
    Ok(format!("{rows}{LEGEND}\n{count} entities in view   {}\n", others.join(", ")))
}

/// The ground around the watcher, seen from above.
struct Map {
    centre: Pose,
    symbols: [[char; COLUMNS]; ROWS],
}

impl Map {
    fn mark(&mut self, pose: Pose, symbol: char) {
        let [centre_x, _, centre_z] = self.centre.position;
        let [x, _, z] = pose.position;
        let Some(column) = index_of((x - centre_x) / SCALE[0], COLUMNS) else { return };
        let Some(row) = index_of((centre_z - z) / SCALE[1], ROWS) else { return };
        self.symbols[row][column] = symbol;
    }
}

/// The index that is `offset` from the middle of `size` characters, if it is among them.
fn index_of(offset: f32, size: usize) -> Option<usize> {
    let index = (size / 2).checked_add_signed(offset.round() as isize)?;
    if index < size { Some(index) } else { None }
}
