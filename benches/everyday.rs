//! How soon easy questions of many kinds are answered. It fails if one is wrong, or takes over a second.

#[path = "everyday/families.rs"]
mod families;
#[path = "ladder/random.rs"]
#[allow(dead_code, reason = "shared with the other benchmarks")]
mod random;
#[path = "maps/terrain.rs"]
#[allow(dead_code, reason = "shared with the other benchmarks")]
mod terrain;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use equipart::Error;
use random::Random;

const TIME_LIMIT: Duration = Duration::from_secs(1);

/// Asks several questions of each family, and prints their median and longest times.
#[derive(Parser)]
struct Options {
    /// Any text; it decides the maps
    #[arg(long, default_value = "1")]
    seed: String,
    /// The questions of each family
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    draws: u16,
    /// Take only the families whose name contains this text
    #[arg(default_value = "")]
    filter: String,
    /// Passed by `cargo bench`
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

fn main() -> Result<ExitCode, Error> {
    let options = Options::parse();
    let mut status = ExitCode::SUCCESS;
    println!("family\tmedian_seconds\tlongest_seconds\tfailed");
    for (name, family) in families::FAMILIES.into_iter().filter(|family| family.0.contains(&options.filter)) {
        let mut times = Vec::new();
        let mut failed = 0;
        for draw in 0..options.draws {
            let (search, expected) =
                family(&mut Random::new(&format!("{name} {draw} {}", options.seed)), 20)?;
            let start = Instant::now();
            let holds = expected.holds_for(&search.time_limit(TIME_LIMIT)) == Ok(true);
            times.push(start.elapsed().as_secs_f64());
            if !holds || start.elapsed() > TIME_LIMIT {
                failed += 1;
                status = ExitCode::FAILURE;
            }
        }
        times.sort_by(f64::total_cmp);
        println!("{name}\t{:.3}\t{:.3}\t{failed}", times[times.len() / 2], times[times.len() - 1]);
    }
    Ok(status)
}
