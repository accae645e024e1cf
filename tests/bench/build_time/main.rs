//! What a schema of 500 messages costs a build, beside prost-build. It needs Linux and `protoc`.
//!
//! With no argument it times clean builds and edits, for `--turns=N` turns. `size` measures the
//! release binary instead, and `growth` a schema that is ten times as large.

mod project;

use std::{env, io};

use project::{Cost, Library, Project};

const MESSAGES: usize = 500;
const DEFAULT_TURNS: usize = 3;

fn main() -> io::Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let projects = [Project::new(Library::Xmldef)?, Project::new(Library::Prost)?];
    if arguments.iter().any(|argument| argument == "size") {
        return size(&projects);
    }
    if arguments.iter().any(|argument| argument == "growth") {
        return growth(&projects);
    }
    let turns = arguments.iter().find_map(|argument| argument.strip_prefix("--turns="));
    builds(&projects, turns.map_or(DEFAULT_TURNS, |turns| turns.parse().expect("a number")))
}

fn builds(projects: &[Project; 2], turns: usize) -> io::Result<()> {
    let mut clean = [Vec::new(), Vec::new()];
    let mut edited = [Vec::new(), Vec::new()];
    for _ in 0..turns {
        for (at, project) in projects.iter().enumerate() {
            project.write(MESSAGES)?;
            project.cargo(&["clean"]);
            clean[at].push(project.cargo(&["build"]));
            project.write_edited(MESSAGES)?;
            edited[at].push(project.cargo(&["build"]));
        }
    }
    println!("| | Clean debug build | Its CPU time | After one edit | Its CPU time |");
    println!("|---|--:|--:|--:|--:|");
    for (at, project) in projects.iter().enumerate() {
        println!("| {} | {} | {} |", project.name(), medians(&clean[at]), medians(&edited[at]));
    }
    Ok(())
}

/// Two cells: the median time on the clock, and the median CPU time.
fn medians(costs: &[Cost]) -> String {
    let median = |seconds_of: fn(&Cost) -> f64| {
        let mut seconds = Vec::from_iter(costs.iter().map(seconds_of));
        seconds.sort_by(f64::total_cmp);
        seconds[seconds.len() / 2]
    };
    format!("{:.1} s | {:.1} s", median(|cost| cost.elapsed), median(|cost| cost.cpu))
}

fn size(projects: &[Project]) -> io::Result<()> {
    println!("| | Added to a release binary |\n|---|--:|");
    for project in projects {
        let without = project.release_size(0)?;
        let with = project.release_size(MESSAGES)?;
        println!("| {} | {} KiB |", project.name(), (with - without) >> 10);
    }
    Ok(())
}

fn growth(projects: &[Project]) -> io::Result<()> {
    println!("| | CPU time with ten times the schema |\n|---|--:|");
    for project in projects {
        project.cargo(&["build"]);
        let small = project.rebuild(MESSAGES)?;
        let large = project.rebuild(10 * MESSAGES)?;
        println!("| {} | {:.1}× |", project.name(), large.cpu / small.cpu);
    }
    Ok(())
}
