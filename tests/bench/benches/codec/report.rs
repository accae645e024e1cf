//! The results as Markdown tables.

use crate::SIXTH;
use crate::measure::{Case, Row};
use crate::shared::timing::geometric_mean;

const OURS: &str = "xmldef";
const PEERS: [&str; 4] = ["prost", "buffa", "quick-protobuf", "protocrap"];

impl Case {
    pub fn name(self) -> &'static str {
        match self {
            Self::Encode => "encode",
            Self::Fresh => "fresh",
            Self::Reuse => "reuse",
            Self::View => "view",
        }
    }
}

impl Row {
    /// A library that ran in several set-ups counts with its fastest.
    fn time(&self, library: &str) -> f64 {
        self.times
            .iter()
            .filter(|(name, _)| *name == library)
            .map(|(_, time)| *time)
            .fold(f64::INFINITY, f64::min)
    }

    fn ratios(&self) -> [f64; 4] {
        PEERS.map(|peer| self.time(peer) / self.time(OURS))
    }

    /// Over the best peer.
    pub fn lead(&self) -> f64 {
        self.ratios().into_iter().fold(f64::INFINITY, f64::min)
    }
}

pub fn table(rows: &[Row]) -> String {
    let mut text = format!(
        "| Case | xmldef, ns | {} | Best peer |\n|---{}|\n",
        PEERS.join(" | "),
        "|--:".repeat(PEERS.len() + 2)
    );
    for row in rows {
        let ratios = row.ratios().map(|ratio| format!("{ratio:.2}")).join(" | ");
        text += &format!(
            "| {} {} | {:.1} | {ratios} | {:.2} |\n",
            row.workload,
            row.case.name(),
            row.time(OURS),
            row.lead()
        );
    }
    let leads = Vec::from_iter(rows.iter().filter(|row| row.workload != SIXTH).map(Row::lead));
    if leads.is_empty() {
        return text;
    }
    let wins = leads.iter().filter(|lead| **lead > 1.0).count();
    let mean = geometric_mean(&leads);
    text + &format!(
        "\nWithout {SIXTH}: fastest in {wins} of {} cells, and {mean:.2}× the best peer in the geometric mean.\n",
        leads.len()
    )
}

pub fn references(rows: &[(&str, Vec<f64>)]) -> String {
    let lines = rows.iter().map(|(name, times)| {
        format!("| {name} | {:.0} | {:.0} | {:.0} |\n", times[0], times[1], times[2])
    });
    format!(
        "| Workload | memcpy | bitcode encode | bitcode decode |\n|---|--:|--:|--:|\n{}",
        String::from_iter(lines)
    )
}
