//! How xmldef's tick grows with its world, up to a size that the peers do not reach.

use crate::contender::{CHECKED_CLIENT, Cost, check, mean_bytes, median_seconds};
use crate::crowd::Crowd;
use crate::ours::Ours;

const SIZES: [usize; 2] = [10_000, 100_000];
/// Until as many actors leave the views as enter them.
pub const SETTLING_TICKS: usize = 50;
const TURNS: usize = 9;
/// Enough that most of a turn's ticks find the caches as their own world has left them.
const TICKS_A_TURN: usize = 15;

struct Run {
    crowd: Crowd,
    ours: Ours,
    mebibytes: f64,
    busy: Vec<Cost>,
    quiet: Vec<Cost>,
}

pub fn print_table() {
    let mut runs = SIZES.map(Run::new);
    for _ in 0..TURNS {
        for run in &mut runs {
            run.take_turn();
        }
    }
    println!("| Entities | Tick | Growth | Quiet tick | Bytes a client | Memory |");
    println!("|--:|--:|--:|--:|--:|--:|");
    for run in &runs {
        check("xmldef", &run.ours.decoded(), &run.ours.view(CHECKED_CLIENT), &run.crowd);
        println!(
            "| {} | {:.1} ms | {:.1}× | {:.0} µs | {:.0} | {:.0} MiB |",
            run.crowd.actors.len(),
            median_seconds(&run.busy) * 1e3,
            median_seconds(&run.busy) / median_seconds(&runs[0].busy),
            median_seconds(&run.quiet) * 1e6,
            mean_bytes(&run.busy) / run.crowd.client_count() as f64,
            run.mebibytes,
        );
    }
}

impl Run {
    fn new(size: usize) -> Self {
        let mut crowd = Crowd::new(size);
        let before = resident_mebibytes();
        let mut ours = Ours::new(&crowd);
        for _ in 0..SETTLING_TICKS {
            ours.tick(&crowd.advance());
        }
        let mebibytes = resident_mebibytes() - before;
        Self { crowd, ours, mebibytes, busy: Vec::new(), quiet: Vec::new() }
    }

    fn take_turn(&mut self) {
        for _ in 0..TICKS_A_TURN {
            self.busy.push(self.ours.tick(&self.crowd.advance()));
        }
        self.quiet.push(self.ours.tick(&[]));
    }
}

/// It is NaN on any system but Linux.
fn resident_mebibytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let Some(line) = status.lines().find_map(|line| line.strip_prefix("VmRSS:")) else {
        return f64::NAN;
    };
    line.trim_end_matches("kB").trim().parse().unwrap_or(f64::NAN) / 1024.0
}
