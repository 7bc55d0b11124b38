//! How many natural squares of digits, from 3x3 to 30x30 in 2 to 26 groups, are decided within a time limit.
//!
//! `cargo bench --bench digits -- --help` lists the options. To set a sample beside CP-SAT:
//!
//! ```sh
//! cargo bench --bench digits -- --sample 120 --write target/digits --tsv target/digits.tsv
//! python benches/peers/compare.py target/digits --ours target/digits.tsv --solvers cpsat-flow cpsat-cover
//! ```

#[path = "ladder/check.rs"]
#[allow(dead_code, reason = "shared with the ladder")]
mod check;
#[path = "digits/families.rs"]
mod families;
#[path = "ladder/folder.rs"]
#[allow(dead_code, reason = "shared with the ladder")]
mod folder;
#[path = "ladder/harness.rs"]
mod harness;
#[path = "ladder/instance.rs"]
mod instance;
#[path = "ladder/random.rs"]
#[allow(dead_code, reason = "shared with the ladder")]
mod random;
#[path = "ladder/report.rs"]
#[allow(dead_code, reason = "shared with the ladder")]
mod report;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{CommandFactory, Parser};
use equipart::{Grid, Search};
use families::{FAMILIES, Fill};
use harness::parse_seconds;
use instance::{Answer, Instance};
use itertools::Itertools;
use random::Random;
use report::Row;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

/// Runs squares of digits under a time limit, checks every partition, and prints a table by family.
#[derive(Parser)]
struct Options {
    /// Any text; it decides the digits
    #[arg(long, default_value = "1")]
    seed: String,
    /// The time for each grid
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = parse_seconds)]
    time_limit: Duration,
    /// Take only the grids whose name or family contains this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Take only this many of the grids, evenly spaced
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Also write the grids and index.tsv to this folder
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Write one line a grid to this file: name, family, outcome, seconds
    #[arg(long, value_name = "FILE")]
    tsv: Option<PathBuf>,

    /// Passed by `cargo bench`
    #[arg(long = "bench", hide = true)]
    _bench: bool,
    /// `cargo bench TEXT` passes its filter to every benchmark
    #[arg(hide = true)]
    cargo_filter: Option<String>,
}

/// One grid of each family, side and k, except where no draw has a total that divides by k.
fn instances(seed: &str) -> Vec<Instance> {
    let mut instances = Vec::new();
    for &(family, fill) in FAMILIES {
        let tier = if matches!(fill, Fill::Pattern(_)) { "patterns" } else { family };
        for (side, k) in families::shapes(3..=30) {
            let name = format!("{family}-{side}x{side}-k{k}");
            // A stream for each name: adding a family changes no other grid.
            let random = &mut Random::new(&format!("{seed}/{name}"));
            let Some(digits) = fill.divisible_digits(random, side, k) else { continue };
            let source = Box::new(move || Ok(Grid::from_rows(digits.chunks(side))?));
            instances.push(Instance { name, tier: tier.to_owned(), k, known: Answer::Undecided, source });
        }
    }
    instances
}

fn select(options: &Options) -> Vec<Instance> {
    let mut instances = instances(&options.seed);
    for text in options.filter.iter().chain(&options.cargo_filter) {
        instances.retain(|instance| instance.name.contains(text) || instance.tier.contains(text));
    }
    let all = instances.len();
    let wanted = options.sample.map_or(all, |sample| sample.min(all));
    // Of `wanted` stretches of equal length, this takes the first grid of each.
    let sample = instances.into_iter().enumerate().filter(|(index, _)| index * wanted % all < wanted);
    sample.map(|(_, instance)| instance).collect()
}

fn print_summary(family: &str, rows: &[Row]) {
    let grids = rows.len();
    let [found, refuted, undecided] = [Answer::Found, Answer::None, Answer::Undecided]
        .map(|answer| rows.iter().filter(|(_, measured)| measured.answer == answer).count());
    let seconds = rows.iter().map(|(_, measured)| measured.seconds).sorted_by(f64::total_cmp).collect_vec();
    let median = report::milliseconds(seconds[grids / 2]);
    println!("| {family:14} | {grids:5} | {found:5} | {refuted:7} | {undecided:9} | {median:>11} |");
}

/// After its name, each grid is printed as the arguments of the example `solve`.
fn print_undecided(rows: &[Row], limit: Duration) -> Fallible<()> {
    let undecided = rows.iter().filter(|(_, measured)| measured.answer == Answer::Undecided).collect_vec();
    let decided = rows.len() - undecided.len();
    let percent = 100.0 * decided as f64 / rows.len() as f64;
    println!("\nDecided within {limit:?} each: {decided} of {} ({percent:.2}%)", rows.len());
    if !undecided.is_empty() {
        println!("\nUndecided (name, grid, k):");
    }
    for (instance, _) in undecided {
        let grid = instance.grid()?;
        let digits_of = |row| (0..grid.cols()).filter_map(|col| grid.get((row, col))).join("");
        println!("{} {} {}", instance.name, (0..grid.rows()).map(digits_of).join("/"), instance.k);
    }
    Ok(())
}

fn run(options: &Options) -> Fallible<()> {
    let instances = select(options);
    if instances.is_empty() {
        println!("No square of digits is selected.");
        return Ok(());
    }
    if let Some(dir) = &options.write {
        folder::write(dir, &instances)?;
    }

    println!("| family         | grids | found | refuted | undecided | median time |");
    println!("|----------------|------:|------:|--------:|----------:|------------:|");
    let mut rows = Vec::new();
    for family in instances.chunk_by(|one, other| one.tier == other.tier) {
        let first = rows.len();
        for instance in family {
            let measured = harness::measure(instance, options.time_limit, Search::new);
            rows.push((instance, measured.map_err(|error| format!("{}: {error}", instance.name))?));
        }
        print_summary(&family[0].tier, &rows[first..]);
    }
    print_summary("all", &rows);
    print_undecided(&rows, options.time_limit)?;
    if let Some(path) = &options.tsv {
        folder::write_file(path, &report::tsv(&rows))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let options = if harness::is_test_run(&Options::command()) {
        println!("Only the 4x4 grids are run. Pass --bench for all.");
        Options::parse_from(["digits", "--filter=-4x4-"])
    } else {
        Options::parse()
    };
    harness::exit_code(run(&options))
}
