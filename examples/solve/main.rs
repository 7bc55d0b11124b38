//! A thin command line over the library.
//!
//! ```text
//! cargo run --release --example solve -- 156790809 3
//! ```

mod distance;
mod failure;
#[cfg(test)]
mod file_tests;
mod graph_source;
mod grid_source;
mod input;
mod options;
mod printer;
mod renaming;
mod source;
#[cfg(test)]
mod tests;

use std::env;
use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use equipart::partition::{Map, Measure, Reason, ReasonKind, Stop, Violation};
use equipart::{Balance, Best, Error, Outcome, Partition, Search, Weighting};
use failure::{Failure, bad_usage};
use graph_source::GraphFile;
use options::{Format, Options};
use printer::{Printer, Spinner};
use renaming::Renaming;
use source::Source;

const ANSWERED: u8 = 0;
const NO_PARTITION: u8 = 1;
const BAD_INPUT: u8 = 2;
const STOPPED: u8 = 3;

/// How long to look for a reason once a count has shown that there is no partition. The answer stands
/// without one.
const TIME_FOR_A_REASON: Duration = Duration::from_secs(1);

fn main() -> ExitCode {
    let mut out = io::stdout().lock();
    let mut err = io::stderr();
    // A person wants each line at once. A pipe wants few system calls.
    ExitCode::from(if out.is_terminal() {
        run(env::args_os(), printer::wants_colour(), &mut out, &mut err)
    } else {
        run(env::args_os(), false, &mut BufWriter::new(out), &mut err)
    })
}

/// The whole program. Returns the exit status.
fn run(
    args: impl IntoIterator<Item = impl Into<OsString> + Clone>,
    is_coloured: bool,
    out: &mut dyn Write,
    err: &mut dyn Write,
) -> u8 {
    let result = match Options::try_parse_from(args) {
        Ok(options) => read_and_answer(&options, is_coloured, out, err),
        Err(usage) if usage.use_stderr() => write!(err, "{usage}").map(|()| BAD_INPUT).map_err(Failure::from),
        Err(help) => write!(out, "{help}").map(|()| ANSWERED).map_err(Failure::from),
    };
    // What was listed before a stop is still worth having.
    let flushed = out.flush().map_err(Failure::from);
    match result.and_then(|status| flushed.map(|()| status)) {
        Ok(status) => status,
        Err(Failure::Library(Error::Io { kind: io::ErrorKind::BrokenPipe, .. })) => ANSWERED,
        Err(failure) => {
            // If this fails too, the status is all that is left to tell the failure by.
            let _ = writeln!(err, "error: {failure}");
            if matches!(failure, Failure::Library(Error::Stopped { .. })) { STOPPED } else { BAD_INPUT }
        }
    }
}

/// How the question came out.
enum Verdict {
    Printed,
    NoPartition(Option<Reason>),
    /// What is wrong with the user's labelling.
    Broken(Vec<String>),
}

fn read_and_answer(
    options: &Options,
    is_coloured: bool,
    out: &mut dyn Write,
    err: &mut dyn Write,
) -> Result<u8, Failure> {
    let Some(file) = input::open(&options.map, io::stdin())? else {
        options.check_kind(Format::Grid)?;
        if options.format.is_some_and(|format| format != Format::Grid) {
            return Err(bad_usage(format!("there is no file `{}`", options.map.display())));
        }
        let grid = input::read_grid(&options.map, &options.reader(), io::empty())?;
        return answer(grid, options, is_coloured, out, err);
    };
    let (format, file) = input::detect_format(options, file)?;
    options.check_kind(format)?;
    match format {
        Format::Grid => answer(options.reader().read(file)?, options, is_coloured, out, err),
        _ => answer(GraphFile::read(file, format, options)?, options, is_coloured, out, err),
    }
}

fn answer(
    mut source: impl Source,
    options: &Options,
    is_coloured: bool,
    out: &mut dyn Write,
    err: &mut dyn Write,
) -> Result<u8, Failure> {
    let search = options.search(&mut source)?;
    let spinner = Spinner::new();
    let search = spinner.watch(search);
    let deadline = options.time_limit.and_then(|limit| Instant::now().checked_add(limit));
    let printer = &mut Printer {
        source: &source,
        out,
        spinner: &spinner,
        is_coloured,
        search: search.clone(),
        picture: options.svg.as_deref(),
        labels: options.labels.as_deref(),
        raster: options.raster.as_deref(),
        summary: options.summary.then(String::new),
        is_first: true,
    };
    let verdict = match (options.sample, options.chain, &options.verify, options.objective()) {
        (Some(count), ..) => print_draws(&mut search.sampler()?.map(Ok), count, search, deadline, printer)?,
        (_, Some(count), ..) => {
            let weighting = options.weighting();
            let verdict = print_draws(&mut search.chain(weighting)?, count, search, deadline, printer)?;
            if weighting == Weighting::WeightedTrees && matches!(verdict, Verdict::NoPartition(None)) {
                spinner.aside(|| {
                    writeln!(err, "no partition has groups that are connected without edges of weight 0")
                })?;
            }
            verdict
        }
        (.., Some(path), _) => judge(&search, path, printer)?,
        (.., Some(objective)) => print_best(search.minimize(objective)?, printer, err)?,
        _ if options.count => print_count(search, deadline, printer)?,
        _ => print_found(search, options, deadline, printer)?,
    };
    let summary = printer.summary.take().unwrap_or_default();
    drop(spinner);
    write!(err, "{summary}")?;
    let reason = match verdict {
        Verdict::Printed => return Ok(ANSWERED),
        Verdict::Broken(faults) => {
            faults.iter().try_for_each(|fault| writeln!(out, "{fault}"))?;
            return Ok(NO_PARTITION);
        }
        Verdict::NoPartition(reason) => reason,
    };
    writeln!(out, "{}", if options.count { "0" } else { "None" })?;
    if let Some(reason) = reason {
        writeln!(err, "{reason}")?;
        if let Some(advice) = advice(&reason, options) {
            writeln!(err, "{advice}")?;
        }
    }
    Ok(NO_PARTITION)
}

/// What to try after a proof that there is no partition, if anything is likely to give a plan of use.
fn advice(reason: &Reason, options: &Options) -> Option<&'static str> {
    // Minimizing loosens only an exact rule: a tolerance or a range stays a hard limit.
    let may_minimize = |rule: &Option<Balance>| {
        let text = rule.clone().unwrap_or_default().to_string();
        options.objective().is_none() && !["+-", "..", "any"].iter().any(|loose| text.contains(loose))
    };
    let sizes = may_minimize(&options.sizes);
    let sums = may_minimize(&options.sums);
    match (reason.kind(), reason.measure()) {
        // The most even split would make a whole group of each islet.
        (ReasonKind::Island, _) if !options.join_islands => {
            Some("`--join-islands` links the islands to each other")
        }
        (_, Some(Measure::Size)) if sizes => Some("`--minimize sizes` finds the most even split instead"),
        (_, Some(Measure::Sum)) if sums => Some("`--minimize sums` finds the most even split instead"),
        (ReasonKind::Exhausted | ReasonKind::UncoverableCell | ReasonKind::Crowding, None) => {
            match (sizes, sums) {
                (true, true) => {
                    Some("`--minimize sums` or `--minimize sizes` finds the most even split instead")
                }
                (true, false) => Some("`--minimize sizes` finds the most even split instead"),
                (false, true) => Some("`--minimize sums` finds the most even split instead"),
                (false, false) => None,
            }
        }
        _ => None,
    }
}

fn print_found<S: Source>(
    search: Search<S::Map>,
    options: &Options,
    deadline: Option<Instant>,
    printer: &mut Printer<S>,
) -> Result<Verdict, Failure> {
    // A listing starts with `find` too, because only that tells why there is nothing to list.
    match search.find()? {
        Outcome::Found(_) if options.all => print_all(search, options, deadline, printer)?,
        Outcome::Found(partition) => printer.print_partition(&partition)?,
        Outcome::Impossible(reason) => return Ok(Verdict::NoPartition(Some(reason))),
    }
    Ok(Verdict::Printed)
}

fn judge<S: Source>(
    search: &Search<S::Map>,
    path: &Path,
    printer: &mut Printer<S>,
) -> Result<Verdict, Failure> {
    let partition = match printer.source.read_labelling(path)? {
        Ok(partition) => partition,
        Err(error) => return Ok(Verdict::Broken(vec![error.to_string()])),
    };
    let Err(violations) = search.verify(&partition) else {
        return printer.print_partition(&partition).map(|()| Verdict::Printed);
    };
    match violations.iter().next() {
        Some(Violation::SenselessRule { error, .. }) => Err(error.clone().into()),
        _ => Ok(Verdict::Broken(violations.iter().map(ToString::to_string).collect())),
    }
}

fn print_best<S: Source>(
    best: Best<S::Map>,
    printer: &mut Printer<S>,
    err: &mut dyn Write,
) -> Result<Verdict, Failure> {
    if let Some((value, bound)) = best.value().zip(best.bound()) {
        printer.spinner.aside(|| writeln!(err, "value={value} bound={bound}"))?;
    }
    match best.into_outcome() {
        Outcome::Found(partition) => printer.print_partition(&partition).map(|()| Verdict::Printed),
        Outcome::Impossible(reason) => Ok(Verdict::NoPartition(Some(reason))),
    }
}

fn print_count<S: Source>(
    search: Search<S::Map>,
    deadline: Option<Instant>,
    printer: &mut Printer<S>,
) -> Result<Verdict, Failure> {
    let count = search.count()?;
    if count == 0 {
        return Ok(Verdict::NoPartition(quick_reason(search, deadline)));
    }
    printer.print(&count)?;
    Ok(Verdict::Printed)
}

fn print_draws<S: Source>(
    draws: &mut dyn Iterator<Item = Result<Partition<S::Map>, equipart::Error>>,
    count: usize,
    search: Search<S::Map>,
    deadline: Option<Instant>,
    printer: &mut Printer<S>,
) -> Result<Verdict, Failure> {
    let mut draws = draws.peekable();
    if draws.peek().is_none() {
        return Ok(Verdict::NoPartition(quick_reason(search, deadline)));
    }
    for partition in draws.take(count) {
        let partition = partition?;
        // The search's own limit does not cover printing, or a sampler's draws.
        check_deadline(deadline)?;
        printer.print_partition(&partition)?;
    }
    Ok(Verdict::Printed)
}

fn quick_reason(search: Search<impl Map>, deadline: Option<Instant>) -> Option<Reason> {
    let left = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
    match search.time_limit(left.min(TIME_FOR_A_REASON)).find() {
        Ok(Outcome::Impossible(reason)) => Some(reason),
        _ => None,
    }
}

fn check_deadline(deadline: Option<Instant>) -> Result<(), Stop> {
    if deadline.is_some_and(|deadline| Instant::now() >= deadline) { Err(Stop::TimeLimit) } else { Ok(()) }
}

fn print_all<S: Source>(
    mut search: Search<S::Map>,
    options: &Options,
    deadline: Option<Instant>,
    printer: &mut Printer<S>,
) -> Result<(), Failure> {
    if let Some(deadline) = deadline {
        search = search.time_limit(deadline.saturating_duration_since(Instant::now()));
    }
    let renaming = options.relabel.then(|| Renaming::first(printer.source, options)).transpose()?;
    let mut result = Ok(());
    search.for_each(|partition| {
        result = match &renaming {
            Some(renaming) => print_renamings(partition, renaming.clone(), deadline, printer),
            None => printer.print_partition(partition),
        };
        if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    result
}

fn print_renamings<S: Source>(
    partition: &Partition<S::Map>,
    mut renaming: Renaming,
    deadline: Option<Instant>,
    printer: &mut Printer<S>,
) -> Result<(), Failure> {
    loop {
        printer.print_partition(&renaming.apply::<S>(partition)?)?;
        if !renaming.advance() {
            return Ok(());
        }
        // There are up to k! renamings, and the search can't look at its clock until they are done.
        check_deadline(deadline)?;
    }
}
