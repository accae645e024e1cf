//! What ten times the input costs. Work that grows with it shows 10, and quadratic work up to 100.

use std::collections::BTreeMap;
use std::io;

use crate::shapes::Shape;
use crate::stages::{self, Costs};

const FACTOR: usize = 10;
const LIMIT: f64 = 12.0;
const RUNS: usize = 5;

/// A buffer that doubles is 8 or 16 times as large for ten times the contents. So costs are added
/// up over sizes that lie evenly between one doubling and the next, in percent of a shape's own.
const SIZES: [usize; 3] = [100, 126, 159];

/// A stage that takes less at the larger sizes is too quick to time.
const MIN_NANOSECONDS: u64 = 1_000_000;

/// Prints the worst stage of each shape, or with `shows_stages` all of them.
pub fn run(shapes: &[&Shape], scale: usize, shows_stages: bool) -> io::Result<()> {
    println!("| Ten times the | From | Time | Peak memory | Output |");
    println!("|---|--:|--:|--:|--:|");
    for shape in shapes {
        let size = shape.size * scale;
        let [small, large] = measure(shape, size)?;
        let mut worst = [(0.0, ""); 3];
        let mut rows = String::new();
        for (stage, cost) in &large {
            let mut ratios = [0, 1, 2].map(|at| cost[at] as f64 / small[stage][at].max(1) as f64);
            if cost[0] < MIN_NANOSECONDS {
                ratios[0] = 0.0;
            }
            for (ratio, worst) in ratios.into_iter().zip(&mut worst) {
                if ratio > worst.0 {
                    *worst = (ratio, stage);
                }
            }
            let milliseconds = cost[0] as f64 / 1e6 / SIZES.len() as f64;
            let cells = ratios.map(cell).join(" | ");
            rows += &format!("| {stage}, up to {milliseconds:.1} ms | | {cells} |\n");
        }
        let cells = worst.map(|(ratio, stage)| format!("{} {stage}", cell(ratio))).join(" | ");
        println!("| {} | {size} | {cells} |", shape.name);
        if shows_stages {
            print!("{rows}");
        }
    }
    Ok(())
}

/// A ratio over the limit is in bold.
fn cell(ratio: f64) -> String {
    if ratio == 0.0 {
        String::new()
    } else if ratio > LIMIT {
        format!("**{ratio:.1}**")
    } else {
        format!("{ratio:.1}")
    }
}

/// The costs of the small schemas, and of the large ones.
fn measure(shape: &Shape, size: usize) -> io::Result<[Costs; 2]> {
    let mut totals = [Costs::new(), Costs::new()];
    for percent in SIZES {
        let size = size * percent / 100;
        let folders = [shape.write(size)?, shape.write(FACTOR * size)?];
        // In turns, so that a busy spell of the machine slows both sizes.
        let mut best: [Costs; 2] = [BTreeMap::new(), BTreeMap::new()];
        for _ in 0..RUNS {
            for (folder, best) in folders.iter().zip(&mut best) {
                for (stage, cost) in stages::measure(folder.path())? {
                    let least = best.entry(stage).or_insert(cost);
                    *least = cost.min(*least);
                }
            }
        }
        for (best, total) in best.into_iter().zip(&mut totals) {
            for (stage, cost) in best {
                for (sum, part) in total.entry(stage).or_default().iter_mut().zip(cost) {
                    *sum += part;
                }
            }
        }
    }
    Ok(totals)
}
