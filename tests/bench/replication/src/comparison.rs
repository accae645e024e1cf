//! xmldef beside its peers: the same actors, changes and views for each.

use std::path::Path;

use crate::colyseus::Colyseus;
use crate::contender::{self, CHECKED_CLIENT, Peer, Tick, View, check, mean_bytes, median_seconds};
use crate::crowd::Crowd;
use crate::growth::SETTLING_TICKS;
use crate::ours::Ours;
use crate::replicon::{self, Replicon};

/// Each size, and how many turns are measured. A peer's tick takes up to seconds in the largest.
const SIZES: [(usize, usize); 3] = [(500, 41), (2000, 15), (10_000, 3)];
const TICKS_A_TURN: usize = 5;

/// One size's time and bytes for one contender.
struct Score {
    seconds: f64,
    bytes_a_client: f64,
}

/// `script` is the bundle of colyseus.ts.
pub fn print_table(script: &Path) {
    let columns = SIZES.map(|(size, turns)| compare(size, turns, script));
    let sizes = SIZES.map(|(size, _)| size.to_string()).join(" | ");
    println!("| Contender | Tick, entities: {sizes} | Bytes a client: {sizes} |");
    println!("|---|{}", "--:|".repeat(2 * SIZES.len()));
    for (row, (name, _)) in columns[0].iter().enumerate() {
        let mut times = Vec::new();
        let mut bytes = Vec::new();
        for column in &columns {
            let (_, ours) = &column[0];
            let (_, score) = &column[row];
            if row == 0 {
                times.push(format!("{:.2} ms", ours.seconds * 1e3));
                bytes.push(format!("{:.0}", ours.bytes_a_client));
            } else {
                times.push(format!("{:.1}×", score.seconds / ours.seconds));
                bytes.push(format!("{:.2}×", score.bytes_a_client / ours.bytes_a_client));
            }
        }
        println!("| {name} | {} | {} |", times.join(" | "), bytes.join(" | "));
    }
}

/// Returns each contender's score, with ours first.
fn compare(size: usize, turns: usize, script: &Path) -> Vec<(&'static str, Score)> {
    // These fill the views, and let Node compile what is hot.
    let warm_turns = turns.div_ceil(3);
    let mut crowd = Crowd::new(size);
    let mut ours = Ours::new(&crowd);
    for _ in 0..SETTLING_TICKS {
        ours.tick(&crowd.advance());
    }
    let total_ticks = SETTLING_TICKS + (warm_turns + turns) * TICKS_A_TURN;
    let mut peers = peers(&crowd, total_ticks, script);

    let mut views = vec![View::new(); crowd.client_count()];
    let mut our_costs = Vec::new();
    let mut peer_costs = vec![Vec::new(); peers.len()];
    for _ in 0..warm_turns + turns {
        let mut ticks = Vec::new();
        for _ in 0..TICKS_A_TURN {
            let changes = crowd.advance();
            our_costs.push(ours.tick(&changes));
            let new_views = Vec::from_iter((0..views.len()).map(|client| ours.view(client)));
            ticks.push(Tick { changes, sightings: contender::sightings(&views, &new_views) });
            views = new_views;
        }
        check("xmldef", &ours.decoded(), &views[CHECKED_CLIENT], &crowd);
        for ((name, peer), costs) in peers.iter_mut().zip(&mut peer_costs) {
            costs.extend(ticks.iter().map(|tick| peer.tick(tick)));
            check(name, &peer.decoded(), &views[CHECKED_CLIENT], &crowd);
        }
    }

    let first_measured = warm_turns * TICKS_A_TURN;
    let score = |costs: &[_]| Score {
        seconds: median_seconds(&costs[first_measured..]),
        bytes_a_client: mean_bytes(&costs[first_measured..]) / views.len() as f64,
    };
    let mut scores = vec![("xmldef", score(&our_costs))];
    for ((name, _), costs) in peers.iter().zip(&peer_costs) {
        scores.push((name, score(costs)));
    }
    scores
}

fn peers(crowd: &Crowd, total_ticks: usize, script: &Path) -> Vec<(&'static str, Box<dyn Peer>)> {
    let bounds = crowd.bounds(total_ticks);
    let replicon = |form| Box::new(Replicon::new(crowd, form));
    vec![
        ("bevy_replicon, floats", replicon(replicon::Form::Floats)),
        ("bevy_replicon, quantized", replicon(replicon::Form::Quantized(bounds))),
        ("bevy_replicon, one component", replicon(replicon::Form::Whole)),
        ("Colyseus, floats", Box::new(Colyseus::start(script, crowd, None))),
        ("Colyseus, quantized", Box::new(Colyseus::start(script, crowd, Some(bounds)))),
    ]
}
