//! How soon generated rooms, mazes and hills are divided, and how short `compact` makes the borders.
//!
//! `cargo bench --bench maps -- --help` lists the options. `benches/peers/metis.py` sets the results
//! of `--write` beside those of METIS.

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
use maps::terrain;
use random::Random;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;
type Terrain = fn(&mut Random) -> Result<Grid, Error>;

/// Each with whether its sums are balanced, rather than its sizes.
const MAPS: [(&str, Terrain, bool); 3] =
    [("rooms", terrain::rooms, false), ("maze", terrain::maze, false), ("hills", terrain::hills, true)];

const HEADER: &str = "map\tk\tbalance\tpins\toutcome\tseconds\tborder\tcompact_seconds\tcompact_border";

const TIME_LIMIT: Duration = Duration::from_secs(2);
/// `compact` ends by counted work, well before this.
const COMPACT_TIME_LIMIT: Duration = Duration::from_secs(20);

/// Divides each map with and without one random pin a group, checks every answer, and prints a table.
#[derive(Parser)]
struct Options {
    /// Any text; it decides the maps and the pins
    #[arg(long, default_value = "1")]
    seed: String,
    /// The numbers of groups
    #[arg(long, value_delimiter = ',', default_value = "2,4,8,16,40", value_parser = clap::value_parser!(u16).range(1..=1000))]
    groups: Vec<u16>,
    /// Leave out the runs with `compact`
    #[arg(long)]
    no_compact: bool,
    /// Also write the grids, and the table as results.tsv, to this folder
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Take only the maps whose name contains this text
    filter: Option<String>,
    /// Passed by `cargo bench`
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

/// The outcome, the seconds by the wall clock, and the border if there is one. A wrong answer is an error.
fn measure(task: &Task, compact: bool) -> Fallible<(&'static str, String)> {
    let start = Instant::now();
    let limit = if compact { COMPACT_TIME_LIMIT } else { TIME_LIMIT };
    let outcome = task.search().compact(compact).time_limit(limit).find();
    let seconds = start.elapsed().as_secs_f64();
    let (outcome, border) = match outcome {
        Ok(Outcome::Found(partition)) => {
            task.check(&partition)?;
            ("found", partition.border_len().to_string())
        }
        Ok(Outcome::Impossible(_)) => ("none", String::new()),
        Err(Error::Stopped { .. }) => ("undecided", String::new()),
        Err(error) => return Err(error.into()),
    };
    Ok((outcome, format!("{seconds:.4}\t{border}")))
}

/// The line of the table, from its second column on.
fn row(task: &Task, options: &Options) -> Fallible<String> {
    let (outcome, first) = measure(task, false)?;
    let compact =
        if outcome == "found" && !options.no_compact { measure(task, true)?.1 } else { "\t".to_owned() };
    let balance = if task.by_sums { "sums" } else { "sizes" };
    Ok(format!("{}\t{balance}\t{}\t{outcome}\t{first}\t{compact}", task.k, task.pins.len()))
}

fn draw_pins(random: &mut Random, grid: &Grid, k: usize) -> Vec<Cell> {
    let mut cells: Vec<Cell> = grid.cells().collect();
    (0..k).map(|_| cells.swap_remove(random.below(cells.len()))).collect()
}

fn main() -> Fallible<()> {
    // `cargo test` does not pass `--bench`, and may pass options of its own.
    let options = if env::args_os().any(|arg| arg == "--bench") {
        Options::parse()
    } else {
        task::test_check();
        Options::parse_from(["maps", "--groups=2", "--no-compact"])
    };
    let write = |name: &str, text: String| match &options.write {
        Some(dir) => fs::create_dir_all(dir).and_then(|()| fs::write(dir.join(name), text + "\n")),
        None => Ok(()),
    };
    println!("{HEADER}");
    let mut table = vec![HEADER.to_owned()];
    for (name, terrain, by_sums) in MAPS {
        if options.filter.as_ref().is_some_and(|filter| !name.contains(filter)) {
            continue;
        }
        let grid = &terrain(&mut Random::new(&format!("{name} {}", options.seed)))?;
        write(&format!("{name}.txt"), grid.to_string())?;
        for k in options.groups.iter().copied().map(usize::from) {
            let drawn = draw_pins(&mut Random::new(&format!("{name} {k} {}", options.seed)), grid, k);
            for pins in [&[][..], &drawn] {
                let row = row(&Task { grid, k, by_sums, pins }, &options);
                let line = format!("{name}\t{}", row.map_err(|error| format!("{name} into {k}: {error}"))?);
                println!("{line}");
                table.push(line);
            }
        }
    }
    Ok(write("results.tsv", table.join("\n"))?)
}
