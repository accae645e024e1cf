//! The results as a Markdown table.

use crate::measure::{Case, Row};

const OURS: &str = "xmldef";
const PEERS: [&str; 4] = ["prost", "buffa", "quick-protobuf", "protocrap"];

pub fn table(rows: &[Row]) -> String {
    let mut text = String::from("Each peer's time as a multiple of xmldef's:\n\n");
    text += &format!("| {:<18} | xmldef, ns | {} | best peer |\n", "case", PEERS.join(" | "));
    text += &format!("|---{}|\n", "|--:".repeat(PEERS.len() + 2));

    let mut leads = Vec::new();
    for row in rows {
        // A library that ran in several set-ups counts with its fastest.
        let time = |library| {
            row.times
                .iter()
                .filter(|(name, _)| *name == library)
                .map(|(_, time)| *time)
                .fold(f64::INFINITY, f64::min)
        };
        let ratios = PEERS.map(|peer| time(peer) / time(OURS));
        let lead = ratios.into_iter().fold(f64::INFINITY, f64::min);
        let case = match row.case {
            Case::Encode => "encode",
            Case::Fresh => "fresh",
            Case::Reuse => "reuse",
        };
        text += &format!("| {:<18} | {:>10.1} |", format!("{} {case}", row.workload), time(OURS));
        for (peer, ratio) in PEERS.iter().zip(ratios) {
            text += &format!(" {ratio:>width$.2} |", width = peer.len());
        }
        text += &format!(" {lead:>9.2} |\n");
        leads.push(lead);
    }

    let wins = leads.iter().filter(|lead| **lead > 1.0).count();
    let mean = crate::shared::timing::geometric_mean(&leads);
    text + &format!(
        "\nFastest in {wins} of {} cells; geometric mean over each cell's best peer: {mean:.2}x\n",
        leads.len()
    )
}
