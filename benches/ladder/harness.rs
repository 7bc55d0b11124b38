//! Times and checks a search, and reads the command line, for the ladder and the squares of digits.

use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, fs};

use equipart::{Error, Grid, Outcome, Search};

use super::check;
use super::instance::{Answer, Instance, Measurement};
use crate::Fallible;

/// Times one search by the wall clock. A wrong answer is an error.
pub fn measure(
    instance: &Instance,
    limit: Duration,
    build_search: impl Fn(&Grid, usize) -> Search,
) -> Fallible<Measurement> {
    let grid = instance.grid()?;
    let start = Instant::now();
    let outcome = build_search(&grid, instance.k).time_limit(limit).find();
    let elapsed = start.elapsed();
    // Read before the checker allocates.
    let peak_kib = peak_kib();

    let answer = match outcome {
        Ok(Outcome::Found(partition)) => {
            check::partition(&grid, instance.k, partition.labels())
                .map_err(|fault| format!("wrong partition: {fault}"))?;
            Answer::Found
        }
        Ok(Outcome::Impossible(_)) => Answer::None,
        Err(Error::Stopped { .. }) => Answer::Undecided,
        Err(error) => return Err(error.into()),
    };
    if answer.contradicts(instance.known) {
        return Err(format!("wrong answer: `{answer}`, but `{}` is known", instance.known).into());
    }
    // The search looks at the clock only now and then, so an answer can come too late.
    let answer = if elapsed > limit { Answer::Undecided } else { answer };
    Ok(Measurement { answer, seconds: elapsed.as_secs_f64(), peak_kib })
}

/// The most memory that this process has had resident, where the system is Linux.
fn peak_kib() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    line.split_whitespace().next()?.parse().ok()
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let limit = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or("expected a positive number of seconds")
}

/// `cargo test` passes neither `--bench` nor any other of our options, but may pass its own.
pub fn is_test_run(command: &clap::Command) -> bool {
    let ours: Vec<_> = command.get_arguments().filter_map(clap::Arg::get_long).chain(["help"]).collect();
    !env::args_os().skip(1).any(|arg| {
        let arg = arg.to_string_lossy();
        arg.strip_prefix("--").and_then(|arg| arg.split('=').next()).is_some_and(|name| ours.contains(&name))
    })
}

pub fn exit_code(result: Fallible<()>) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
