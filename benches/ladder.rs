//! How many grids of a ladder, from easy to very hard, are decided within a time limit.
//!
//! `cargo bench --bench ladder -- --help` lists the options. `benches/peers/compare.py` sets the
//! results beside those of general solvers.

mod ladder {
    pub mod check;
    pub mod families;
    pub mod folder;
    pub mod harness;
    pub mod instance;
    pub mod random;
    pub mod report;
    pub mod rungs;
}

use std::env;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use clap::{CommandFactory, Parser};
use equipart::{Grid, Search};
use ladder::harness::{self, parse_seconds};
use ladder::instance::{Instance, Measurement};
use ladder::{check, folder, report, rungs};

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

const LADDER_TIME_LIMIT: Duration = Duration::from_secs(1);
/// Long enough to measure how the time grows with the number of cells.
const MILLION_TIME_LIMIT: Duration = Duration::from_secs(60);

/// Runs a ladder of grids under a time limit, checks every answer, and prints a table by tier.
#[derive(Parser)]
struct Options {
    /// Any text; it decides the values of the grids
    #[arg(long, default_value = "1", conflicts_with = "read")]
    seed: String,
    /// The seed of the search [default: the library's]
    #[arg(long, value_name = "N")]
    search_seed: Option<u64>,
    /// The threads of each search
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
    /// The time for each grid [default: 1, or 60 with --million]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time_limit: Option<Duration>,
    /// Take only the grids whose name or tier contains this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Take grids of 0.1, 1 and 10 million cells instead, and report time and peak memory
    #[arg(long)]
    million: bool,
    /// Write the grids and index.tsv to this folder, and run nothing
    #[arg(long, value_name = "DIR", conflicts_with = "tsv")]
    write: Option<PathBuf>,
    /// Take the grids of this folder, as --write leaves it
    #[arg(long, value_name = "DIR")]
    read: Option<PathBuf>,
    /// Write one line a grid to this file: name, tier, outcome, seconds
    #[arg(long, value_name = "FILE")]
    tsv: Option<PathBuf>,

    /// Measure this grid alone, for the parent process
    #[arg(long, hide = true)]
    child: Option<String>,
    /// Passed by `cargo bench`
    #[arg(long = "bench", hide = true)]
    _bench: bool,
    /// `cargo bench TEXT` passes its filter to every benchmark
    #[arg(hide = true)]
    cargo_filter: Option<String>,
}

impl Options {
    fn time_limit(&self) -> Duration {
        self.time_limit.unwrap_or(if self.million { MILLION_TIME_LIMIT } else { LADDER_TIME_LIMIT })
    }
}

fn build_search(grid: &Grid, k: usize, options: &Options) -> Search {
    let mut search = Search::new(grid, k).threads(options.threads);
    if let Some(seed) = options.search_seed {
        search = search.seed(seed);
    }
    search
}

fn measure(instance: &Instance, options: &Options) -> Fallible<Measurement> {
    harness::measure(instance, options.time_limit(), |grid, k| build_search(grid, k, options))
}

/// The peak of a process never falls, so each grid needs a process of its own.
fn measure_in_child(instance: &Instance) -> Fallible<Measurement> {
    let output = Command::new(env::current_exe()?)
        .args(["--child", &instance.name])
        .args(env::args_os().skip(1))
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err(format!("the child process failed ({})", output.status).into());
    }
    String::from_utf8(output.stdout)?.parse()
}

fn select(options: &Options) -> Fallible<Vec<Instance>> {
    let mut instances = match &options.read {
        Some(dir) => folder::read_index(dir)?,
        None if options.million => rungs::million(&options.seed),
        None => rungs::ladder(&options.seed),
    };
    for text in options.filter.iter().chain(&options.cargo_filter) {
        instances.retain(|instance| instance.name.contains(text) || instance.tier.contains(text));
    }
    Ok(instances)
}

fn run(options: &Options) -> Fallible<()> {
    let instances = select(options)?;
    if let Some(name) = &options.child {
        let instance = instances.iter().find(|instance| instance.name == *name).ok_or("no such grid")?;
        println!("{}", measure(instance, options)?);
        return Ok(());
    }
    if instances.is_empty() {
        println!("No grid of the ladder is selected.");
        return Ok(());
    }
    if let Some(dir) = &options.write {
        return folder::write(dir, &instances);
    }

    let mut rows = Vec::new();
    for instance in &instances {
        let measured = if options.million { measure_in_child(instance) } else { measure(instance, options) };
        rows.push((instance, measured.map_err(|error| format!("{}: {error}", instance.name))?));
    }
    print!("{}", if options.million { report::by_grid(&rows) } else { report::by_tier(&rows) });
    if let Some(path) = &options.tsv {
        folder::write_file(path, &report::tsv(&rows))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let options = if harness::is_test_run(&Options::command()) {
        check::test_itself();
        println!("Only the 5x5 grids are run. Pass --bench for the whole ladder.");
        Options::parse_from(["ladder", "--filter=-5x5-"])
    } else {
        Options::parse()
    };
    harness::exit_code(run(&options))
}
