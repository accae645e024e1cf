//! Timing: every contender in turn, round after round, in one process.

use cpu_time::ThreadTime;

const RUNS: usize = 5;

/// One contender's way through a whole workload.
pub type Pass<'a> = Box<dyn FnMut() + 'a>;

/// Nanoseconds for one of `messages`, for each pass: the median over the runs of the best round.
pub fn interleaved(passes: &mut [Pass<'_>], messages: usize, rounds_in_a_run: usize) -> Vec<f64> {
    let mut best = vec![[f64::INFINITY; RUNS]; passes.len()];
    for round in 0..RUNS * rounds_in_a_run {
        for (pass, best) in passes.iter_mut().zip(&mut best) {
            let start = ThreadTime::now();
            pass();
            let nanoseconds = start.elapsed().as_secs_f64() * 1e9 / messages as f64;
            best[round / rounds_in_a_run] = nanoseconds.min(best[round / rounds_in_a_run]);
        }
    }
    let median = |mut runs: [f64; RUNS]| *runs.select_nth_unstable_by(RUNS / 2, f64::total_cmp).1;
    best.into_iter().map(median).collect()
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
