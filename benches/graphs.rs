//! From a METIS file to an equal split into 64, at three sizes, without and with hubs. With `--compact` it also
//! shortens the borders, on one thread and on two. Each runs in a process of its own, for its peak memory.
//!
//! `--calls FILE K` instead prints the mean seconds and cut of a call on a small graph, for `benches/peers/calls.py`.

#[path = "ladder/random.rs"]
#[allow(dead_code, reason = "shared with the other benchmarks")]
mod random;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{self, Command};
use std::time::Instant;
use std::{env, error};

use equipart::graph::Reader;
use equipart::{Balance, Search};
use random::Random;

type Fallible = Result<(), Box<dyn error::Error>>;

/// About 0.1, 1 and 10 million nodes.
const SIDES: [usize; 3] = [320, 1000, 3160];

/// A hub is joined to every so many nodes, and there are this many hubs.
const HUB_SPACING: usize = 40;
const HUBS: usize = 8;

fn main() -> Fallible {
    let arguments: Vec<String> = env::args().collect();
    if let [_, flag, file, threads] = &arguments[..]
        && flag == "--split"
    {
        return split(file.as_ref(), threads.parse()?);
    }
    if let [_, flag, file, k, ..] = &arguments[..]
        && flag == "--calls"
    {
        return time_calls(file.as_ref(), k.parse()?);
    }
    let file = env::temp_dir().join(format!("equipart-{}.graph", process::id()));
    let runs: &[&str] = if arguments.iter().any(|word| word == "--compact") { &["1", "2"] } else { &["0"] };
    for hubs in [0, HUBS] {
        println!("{hubs} hubs");
        for side in SIDES {
            write_mesh(side, hubs, &file)?;
            for threads in runs {
                Command::new(env::current_exe()?).arg("--split").arg(&file).arg(threads).status()?;
            }
        }
    }
    Ok(fs::remove_file(file)?)
}

/// A square of triangles, with its nodes in a random order.
fn write_mesh(side: usize, hubs: usize, file: &Path) -> Fallible {
    let random = &mut Random::new("graphs");
    let count = side * side;
    let mut places: Vec<usize> = (0..count).collect();
    for last in 1..count {
        places.swap(last, random.below(last + 1));
    }
    let mut numbers = vec![0; count];
    for (number, &place) in (1..).zip(&places) {
        numbers[place] = number;
    }
    let mut out = BufWriter::new(File::create(file)?);
    writeln!(out, "{} {}", count + hubs, (side - 1) * (3 * side - 1) + count / HUB_SPACING * hubs)?;
    for place in places {
        for (down, right) in [(0, 1), (1, 0), (1, 1), (0, -1), (-1, 0), (-1, -1)] {
            let row = (place / side).wrapping_add_signed(down);
            let col = (place % side).wrapping_add_signed(right);
            if row < side && col < side {
                write!(out, "{} ", numbers[row * side + col])?;
            }
        }
        if place % HUB_SPACING < hubs {
            write!(out, "{}", count + 1 + place % HUB_SPACING)?;
        }
        writeln!(out)?;
    }
    for hub in 0..hubs {
        numbers[hub..].iter().step_by(HUB_SPACING).try_for_each(|number| write!(out, "{number} "))?;
        writeln!(out)?;
    }
    Ok(out.flush()?)
}

/// Times `find` with each of some seeds, under the cap that METIS has by default.
fn time_calls(file: &Path, k: usize) -> Fallible {
    const CALLS: u32 = 200;
    let graph = Reader::new().metis(File::open(file)?)?.into_graph();
    let cap = (1.03 * graph.node_count().div_ceil(k) as f64) as u64;
    let start = Instant::now();
    let mut found = Vec::new();
    for seed in 0..CALLS {
        let search = Search::on_graph(&graph, k).sizes(Balance::at_most(cap)).sums(Balance::any());
        found.push(search.seed(seed.into()).find()?.into_partition().ok_or("no split")?);
    }
    let seconds = start.elapsed().as_secs_f64();
    let cuts: usize = found.iter().map(equipart::Partition::border_len).sum();
    println!("{} {}", seconds / f64::from(CALLS), cuts as f64 / f64::from(CALLS));
    Ok(())
}

/// With no threads it is a plain `find`.
fn split(file: &Path, threads: usize) -> Fallible {
    let start = Instant::now();
    let graph = Reader::new().metis(File::open(file)?)?.into_graph();
    let read = start.elapsed();
    let search = Search::on_graph(&graph, 64).sizes(Balance::equal().rounded()).sums(Balance::any());
    let search = search.compact(threads > 0).threads(threads.max(1));
    let found = search.find()?.into_partition().ok_or("no split")?;
    let total = start.elapsed();
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim();
    let nodes = graph.node_count();
    let border = found.border_len();
    let kind = if threads > 0 { format!(", compact on {threads}") } else { String::new() };
    println!(
        "{nodes} nodes{kind}: {total:.2?}, of which reading {read:.2?}; peak memory {peak}; border {border}"
    );
    Ok(())
}
