//! The results as Markdown tables.

use crate::measure::{Case, Row, Workload};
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

/// Each peer's time as a multiple of xmldef's, on random messages.
pub fn each_peer(workloads: &[Workload]) -> String {
    let mut text = format!("| Case | xmldef, ns | {} |\n", PEERS.join(" | "));
    text += &format!("|---{}|\n", "|--:".repeat(PEERS.len() + 1));
    for workload in workloads {
        for row in &workload.random {
            let case = format!("{} {}", workload.name, row.case.name());
            text += &format!("| {case} | {:.1} | {} |\n", row.time(OURS), cells(&row.ratios()));
        }
    }
    text
}

/// The lead over the best peer in each cell, and the speed beside bitcode.
pub fn summary(workloads: &[Workload]) -> String {
    let cases = "Encode | Fresh | Reuse | View";
    let mut text =
        format!("| Workload | Bytes | {cases} | Repeated: {cases} | bitcode: Encode | Fresh |\n");
    text += &format!("|---{}|\n", "|--:".repeat(11));
    let mut all = Vec::new();
    let mut large = Vec::new();
    for workload in workloads {
        let mut ratios =
            Vec::from_iter(workload.random.iter().chain(&workload.repeated).map(Row::lead));
        ratios.extend(workload.bitcode);
        text += &format!("| {} | {} | {} |\n", workload.name, workload.mean_len, cells(&ratios));
        if workload.is_large {
            large.push(ratios.clone());
        }
        all.push(ratios);
    }
    for (label, lines) in [("Geometric mean", all), ("Of the last four", large)] {
        let Some(first) = lines.first() else { continue };
        let mut means = Vec::new();
        for column in 0..first.len() {
            means.push(geometric_mean(&Vec::from_iter(lines.iter().map(|line| line[column]))));
        }
        text += &format!("| {label} | | {} |\n", cells(&means));
    }
    let rows = workloads.iter().flat_map(|workload| &workload.random);
    let leads = Vec::from_iter(rows.map(Row::lead));
    text + &format!(
        "\nOn random messages the lead is {:.2}× in the geometric mean.",
        geometric_mean(&leads)
    )
}

fn cells(ratios: &[f64]) -> String {
    Vec::from_iter(ratios.iter().map(|ratio| format!("{ratio:.2}"))).join(" | ")
}
