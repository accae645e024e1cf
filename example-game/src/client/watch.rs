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
    let [eye_x, _, eye_z] = session.avatar()?.pose().position;
    let mut map = [['.'; COLUMNS]; ROWS];
    let mut mark = |Pose { position: [x, _, z], .. }: Pose, symbol| {
        let place = |offset: f32, size: usize| {
            (size / 2).checked_add_signed(offset.round() as isize).filter(|at| *at < size)
        };
        if let Some((column, row)) =
            place((x - eye_x) / SCALE[0], COLUMNS).zip(place((eye_z - z) / SCALE[1], ROWS))
        {
            map[row][column] = symbol;
        }
    };
    for monster in session.replicas.all::<Monster>() {
        mark(
            monster.pose(),
            monster.kind.chars().next().filter(|_| monster.combat.hp > 0).unwrap_or('x'),
        );
    }
    let mut others = Vec::new();
    for avatar in session.replicas.all::<Avatar>() {
        mark(avatar.pose(), if avatar.is_own() { 'W' } else { '@' });
        if !avatar.is_own() {
            others.push(format!("{} (level {})", avatar.name.escape_debug(), avatar.level));
        }
    }
    others.truncate(4);
    let rows = map.iter().map(|row| String::from_iter(row) + "\n");
    Ok(format!(
        "{}{LEGEND}\n{} entities in view   {}\n",
        String::from_iter(rows),
        session.replicas.ids().count(),
        others.join(", ")
    ))
}
