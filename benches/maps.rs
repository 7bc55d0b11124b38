//! How short `compact` makes the borders on generated maps, and how long that takes.
//!
//! `cargo bench --bench maps -- --help` lists the options. `benches/peers/borders.py` sets the results
//! of `--write` beside those of two graph partitioners.

mod maps {
    pub mod task;
    #[allow(dead_code, reason = "shared with the other benchmarks")]
    pub mod terrain;
}
#[path = "ladder/random.rs"]
mod random;

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, fs};

use clap::Parser;
use equipart::{Cell, Error, Grid, Outcome};
use maps::task::{self, Task};
use maps::terrain::{coast, maze, people, rooms};
use random::Random;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

struct Map {
    name: &'static str,
    draw: fn(&mut Random) -> Result<Grid, Error>,
    groups: &'static [usize],
    rules: Rules,
}

#[derive(PartialEq)]
enum Rules {
    Sizes,
    /// Sizes, and one random pin a group.
    Pins,
    Sums,
}

const MAPS: &[Map] = &[
    Map { name: "blank-128x128", draw: |_| Grid::filled(128, 128, 1), groups: &[256], rules: Rules::Sizes },
    Map { name: "blank-300x410", draw: |_| Grid::filled(300, 410, 1), groups: &[61], rules: Rules::Sizes },
    Map { name: "rooms", draw: rooms, groups: &[16], rules: Rules::Sizes },
    Map { name: "maze", draw: maze, groups: &[16], rules: Rules::Sizes },
    Map { name: "coast-150", draw: |r| coast(r, 150), groups: &[8, 100], rules: Rules::Sizes },
    Map { name: "coast-400", draw: |r| coast(r, 400), groups: &[16, 200, 2000], rules: Rules::Sizes },
    Map { name: "coast-900", draw: |r| coast(r, 900), groups: &[4096], rules: Rules::Sizes },
    Map { name: "people-300", draw: |r| raster(r, 300), groups: &[40], rules: Rules::Sums },
    Map { name: "people-600", draw: |r| raster(r, 600), groups: &[150], rules: Rules::Sums },
    Map { name: "rooms", draw: rooms, groups: &[16], rules: Rules::Pins },
    Map { name: "maze", draw: maze, groups: &[16], rules: Rules::Pins },
];

/// For `cargo test`.
const TINY_MAPS: &[Map] = &[
    Map { name: "blank-6x8", draw: |_| Grid::filled(6, 8, 1), groups: &[2], rules: Rules::Pins },
    Map { name: "coast-16", draw: |r| coast(r, 16), groups: &[3], rules: Rules::Sizes },
    Map { name: "people-16", draw: |r| raster(r, 16), groups: &[2], rules: Rules::Sums },
];

/// Divides each map without and with `compact`, checks every answer, and prints a table. The outcome, the
/// border and the worst group's deviation from the mean, in percent, are those with `compact`.
#[derive(Parser)]
struct Options {
    /// Any text; it decides the maps and the pins
    #[arg(long, default_value = "1")]
    seed: String,
    /// The threads of each search, or 0 for one a core
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
    /// For each search
    #[arg(long, value_name = "SECONDS", default_value_t = 60, default_value_if("scaling", "true", "600"))]
    time_limit: u64,
    /// Instead, measure time and memory on coasts of up to 10 million cells, with 500 cells a group
    #[arg(long, conflicts_with_all = ["write", "filter"])]
    scaling: bool,
    /// Also write the grids, and the table as results.tsv, to this folder
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Take only the maps whose name contains this text
    filter: Option<String>,
    /// Passed by `cargo bench`
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

struct Run {
    outcome: &'static str,
    /// By the wall clock.
    seconds: f64,
    peak_bytes: Option<usize>,
    /// This and the deviation are empty without a partition.
    border: String,
    deviation: String,
}

fn raster(random: &mut Random, side: usize) -> Result<Grid, Error> {
    let land = coast(random, side)?;
    people(random, &land, 0.5)
}

fn draw_pins(random: &mut Random, grid: &Grid, k: usize) -> Vec<Cell> {
    let mut cells: Vec<Cell> = grid.cells().collect();
    (0..k).map(|_| cells.swap_remove(random.below(cells.len()))).collect()
}

/// The most memory that this process has had resident, where the system is Linux.
fn peak_bytes() -> Option<usize> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(1024 * line.split_whitespace().next()?.parse::<usize>().ok()?)
}

/// A wrong answer is an error.
fn measure(task: &Task, compact: bool, options: &Options) -> Fallible<Run> {
    let limit = Duration::from_secs(options.time_limit);
    let start = Instant::now();
    let outcome = task.search().compact(compact).threads(options.threads).time_limit(limit).find();
    // The peak is read before the check allocates.
    let seconds = start.elapsed().as_secs_f64();
    let peak_bytes = peak_bytes();
    let (outcome, (border, deviation)) = match outcome {
        Ok(Outcome::Found(partition)) => {
            let deviation = task.check(&partition)?;
            ("found", (partition.border_len().to_string(), format!("{deviation:.3}")))
        }
        Ok(Outcome::Impossible(_)) => ("none", Default::default()),
        Err(Error::Stopped { .. }) => ("undecided", Default::default()),
        Err(error) => return Err(error.into()),
    };
    Ok(Run { outcome, seconds, peak_bytes, border, deviation })
}

/// The line of the table, from its third column on.
fn row(task: &Task, options: &Options) -> Fallible<String> {
    let plain = measure(task, false, options)?.seconds;
    let Run { outcome, seconds, border, deviation, .. } = measure(task, true, options)?;
    let balance = if task.by_sums { "sums" } else { "sizes" };
    let pins = task.pins.len();
    let cells = task.grid.cell_count();
    Ok(format!("{balance}\t{pins}\t{cells}\t{outcome}\t{plain:.4}\t{seconds:.4}\t{border}\t{deviation}"))
}

fn borders(maps: &[Map], options: &Options) -> Fallible<()> {
    let write = |name: &str, text: String| match &options.write {
        Some(dir) => fs::create_dir_all(dir).and_then(|()| fs::write(dir.join(name), text + "\n")),
        None => Ok(()),
    };
    let header = "map\tk\tbalance\tpins\tcells\toutcome\tplain_seconds\tseconds\tborder\tdeviation";
    println!("{header}");
    let mut table = vec![header.to_owned()];
    for Map { name, draw, groups, rules } in maps {
        if options.filter.as_ref().is_some_and(|filter| !name.contains(filter)) {
            continue;
        }
        let random = &mut Random::new(&format!("{name} {}", options.seed));
        let grid = &draw(random)?;
        write(&format!("{name}.txt"), grid.to_string())?;
        for &k in *groups {
            let pins = &if *rules == Rules::Pins { draw_pins(random, grid, k) } else { Vec::new() };
            let row = row(&Task { grid, k, by_sums: *rules == Rules::Sums, pins }, options);
            let line = format!("{name}\t{k}\t{}", row.map_err(|error| format!("{name} into {k}: {error}"))?);
            println!("{line}");
            table.push(line);
        }
    }
    Ok(write("results.tsv", table.join("\n"))?)
}

/// The peak of a process never falls, but each coast is so much larger than the last that it sets its own.
fn scaling(sides: &[usize], options: &Options) -> Fallible<()> {
    println!("cells\tk\toutcome\tborder\tseconds\tmicroseconds_per_cell\tpeak_bytes_per_cell");
    for &side in sides {
        let grid = &coast(&mut Random::new(&format!("scaling {}", options.seed)), side)?;
        let cells = grid.cell_count();
        let k = cells.div_ceil(500);
        let Run { outcome, seconds, peak_bytes, border, .. } =
            measure(&Task { grid, k, by_sums: false, pins: &[] }, true, options)?;
        let microseconds = 1e6 * seconds / cells as f64;
        let bytes = peak_bytes.map_or("-".to_owned(), |peak| (peak / cells).to_string());
        println!("{cells}\t{k}\t{outcome}\t{border}\t{seconds:.3}\t{microseconds:.2}\t{bytes}");
    }
    Ok(())
}

fn main() -> Fallible<()> {
    // `cargo test` does not pass `--bench`, and may pass options of its own.
    if !env::args_os().any(|arg| arg == "--bench") {
        task::test_check();
        let options = Options::parse_from(["maps", "--time-limit=1"]);
        return scaling(&[12], &options).and_then(|()| borders(TINY_MAPS, &options));
    }
    let options = Options::parse();
    if options.scaling { scaling(&[365, 1155, 3650], &options) } else { borders(MAPS, &options) }
}
