//! A thin command line over the library.
//!
//! ```text
//! cargo run --release --example solve -- 156790809 3
//! ```

use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, fs};

use clap::Parser;
use equipart::partition::Stop;
use equipart::{Error, Grid, Outcome, Partition, Search};
use indicatif::{ProgressBar, ProgressDrawTarget};

const ANSWERED: u8 = 0;
const NO_PARTITION: u8 = 1;
const BAD_INPUT: u8 = 2;
const STOPPED: u8 = 3;

/// Work shorter than this shows no progress, so that quick answers don't flicker.
const QUIET_TIME: Duration = Duration::from_millis(500);

/// Splits a grid into K connected groups of equal size and equal sum.
#[derive(Parser)]
#[command(name = "solve", after_help = "Exit status: 0 answered, 1 no partition, 2 bad input, 3 stopped.")]
struct Options {
    /// A file, `-` for standard input, or the grid itself, such as 156790809 or "1 2 / 2 1"
    grid: PathBuf,
    /// The number of groups
    k: usize,

    /// Print every partition, with a blank line between two
    #[arg(long)]
    all: bool,
    /// With --all, print every renaming of the groups too
    #[arg(long, requires = "all")]
    relabel: bool,

    /// Seed the random choices
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time_limit: Option<Duration>,
    /// Keep tables and caches within this size [default: 1024]
    #[arg(long, value_name = "MIB")]
    memory_limit: Option<usize>,
    /// Use this many threads, or one for each core if 0
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
}

impl Options {
    /// Each option that mirrors the builder is applied here.
    fn search(&self, grid: &Grid) -> Search {
        let mut search = Search::new(grid, self.k).threads(self.threads);
        if let Some(seed) = self.seed {
            search = search.seed(seed);
        }
        if let Some(limit) = self.time_limit {
            search = search.time_limit(limit);
        }
        if let Some(mebibytes) = self.memory_limit {
            search = search.memory_limit(mebibytes.saturating_mul(1 << 20));
        }
        search
    }
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds, such as 10 or 0.5")
}

fn main() -> ExitCode {
    let (mut out, mut err) = (io::stdout().lock(), io::stderr());
    // A person wants each line at once. A pipe wants few system calls.
    ExitCode::from(if out.is_terminal() {
        run(env::args_os(), &mut out, &mut err)
    } else {
        run(env::args_os(), &mut BufWriter::new(out), &mut err)
    })
}

/// The whole program. Returns the exit status.
fn run(
    args: impl IntoIterator<Item = impl Into<OsString> + Clone>,
    out: &mut dyn Write,
    err: &mut dyn Write,
) -> u8 {
    let result = match Options::try_parse_from(args) {
        Ok(options) => answer(&options, out, err),
        Err(usage) if usage.use_stderr() => write!(err, "{usage}").map(|()| BAD_INPUT).map_err(Error::from),
        Err(help) => write!(out, "{help}").map(|()| ANSWERED).map_err(Error::from),
    };
    // What was listed before a stop is still worth having.
    let flushed = out.flush().map_err(Error::from);
    match result.and_then(|status| flushed.map(|()| status)) {
        Ok(status) => status,
        Err(Error::Io { kind: io::ErrorKind::BrokenPipe, .. }) => ANSWERED,
        Err(error) => {
            // If this fails too, the status is all that is left to tell it by.
            let _ = writeln!(err, "error: {error}");
            if matches!(error, Error::Stopped { .. }) { STOPPED } else { BAD_INPUT }
        }
    }
}

fn answer(options: &Options, out: &mut dyn Write, err: &mut dyn Write) -> Result<u8, Error> {
    let grid = read_grid(&options.grid, io::stdin())?;
    let spinner = Spinner::new();
    let search = spinner.watch(options.search(&grid));
    let deadline = options.time_limit.and_then(|limit| Instant::now().checked_add(limit));
    let mut printer = Printer { out, spinner: &spinner, is_first: true };
    // A listing starts with `find` too, because only that tells why there is nothing to list.
    match search.find()? {
        Outcome::Found(_) if options.all => print_all(search, options.relabel, deadline, &mut printer)?,
        Outcome::Found(partition) => printer.print(&partition)?,
        Outcome::Impossible(reason) => {
            drop(spinner);
            writeln!(out, "None")?;
            writeln!(err, "{reason}")?;
            return Ok(NO_PARTITION);
        }
    }
    Ok(ANSWERED)
}

fn read_grid(argument: &Path, stdin: impl Read) -> Result<Grid, Error> {
    if argument == Path::new("-") {
        return io::read_to_string(stdin)?.parse();
    }
    let text = argument.to_string_lossy();
    if (argument.exists() && !argument.is_dir()) || looks_like_a_name(&text) {
        let named = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => io::Error::new(error.kind(), format!("there is no file `{text}`")),
            kind => io::Error::new(kind, format!("can't read `{text}`: {error}")),
        };
        return fs::read_to_string(argument).map_err(named)?.parse();
    }
    text.parse()
}

/// Grid text has no letters. A lone one among digits is taken for a typo, which the parser points at.
fn looks_like_a_name(text: &str) -> bool {
    let letters = text.chars().filter(|symbol| symbol.is_alphabetic()).count();
    letters > 1 || text.starts_with(char::is_alphabetic)
}

fn print_all(
    mut search: Search,
    relabel: bool,
    deadline: Option<Instant>,
    printer: &mut Printer,
) -> Result<(), Error> {
    if let Some(deadline) = deadline {
        search = search.time_limit(deadline.saturating_duration_since(Instant::now()));
    }
    let mut result = Ok(());
    search.for_each(|partition| {
        result =
            if relabel { print_renamings(partition, deadline, printer) } else { printer.print(partition) };
        if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    result
}

fn print_renamings(
    partition: &Partition,
    deadline: Option<Instant>,
    printer: &mut Printer,
) -> Result<(), Error> {
    let mut names: Vec<usize> = (0..partition.groups().len()).collect();
    loop {
        let labels = partition.labels().map(|label| label.map(|group| names[group]));
        printer.print(&Partition::from_labels(partition.grid(), labels)?)?;
        if !next_permutation(&mut names) {
            return Ok(());
        }
        // There are k! renamings, and the search can't look at its clock until they are done.
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Stop::TimeLimit.into());
        }
    }
}

/// Steps to the next order, lexicographically. Returns `false` at the last.
fn next_permutation(items: &mut [usize]) -> bool {
    let Some(pivot) = items.windows(2).rposition(|pair| pair[0] < pair[1]) else { return false };
    items[pivot + 1..].reverse();
    let successor = pivot + 1 + items[pivot + 1..].partition_point(|&item| item < items[pivot]);
    items.swap(pivot, successor);
    true
}

/// Writes partitions, with a blank line between two.
struct Printer<'a> {
    out: &'a mut dyn Write,
    spinner: &'a Spinner,
    is_first: bool,
}

impl Printer<'_> {
    fn print(&mut self, partition: &Partition) -> Result<(), Error> {
        let gap = if self.is_first { "" } else { "\n" };
        self.is_first = false;
        Ok(self.spinner.aside(|| writeln!(self.out, "{gap}{partition}"))?)
    }
}

/// Shows long work on standard error, if that is a terminal. Dropping it wipes the line.
struct Spinner {
    bar: ProgressBar,
    shares_the_screen: bool,
}

impl Spinner {
    fn new() -> Self {
        let bar = ProgressBar::new_spinner();
        bar.set_draw_target(ProgressDrawTarget::hidden());
        Self { bar, shares_the_screen: io::stdout().is_terminal() }
    }

    fn watch(&self, search: Search) -> Search {
        if !io::stderr().is_terminal() {
            return search;
        }
        let bar = self.bar.clone();
        search.on_progress(move |progress| {
            if bar.is_hidden() && bar.elapsed() >= QUIET_TIME {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            let done = progress.fraction().map(|done| format!(", {:.0}% done", 100.0 * done));
            bar.set_message(format!(
                "searching for {:.1} s{}",
                bar.elapsed().as_secs_f64(),
                done.unwrap_or_default()
            ));
            bar.tick();
            ControlFlow::Continue(())
        })
    }

    /// Keeps the spinner out of the way of what `write` prints.
    fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        if self.shares_the_screen { self.bar.suspend(write) } else { write() }
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::process;

    use super::*;

    const ANSWER: &str = "1a 5a 6b\n7c 9a 0b\n8c 0c 9b\n";

    /// The exit status, standard output and standard error.
    fn solve(args: &[&str]) -> (u8, String, String) {
        let (mut out, mut err) = (Vec::new(), Vec::new());
        let status = run(["solve"].iter().chain(args), &mut out, &mut err);
        (status, String::from_utf8(out).unwrap(), String::from_utf8(err).unwrap())
    }

    fn answered(out: &str) -> (u8, String, String) {
        (0, out.to_owned(), String::new())
    }

    #[test]
    fn prints_one_partition() {
        assert_eq!(solve(&["156790809", "3"]), answered(ANSWER));
        let limited = ["156/790/809", "3", "--seed", "7", "--time-limit", "600.5", "--memory-limit", "0"];
        assert_eq!(solve(&limited), answered(ANSWER));
    }

    #[test]
    fn prints_none_and_the_reason_apart() {
        for args in [&["156790808", "3"][..], &["156790819", "3"], &["156790808", "3", "--all"]] {
            let (status, out, err) = solve(args);
            assert_eq!((status, out.as_str()), (1, "None\n"));
            assert!(err.contains("does not divide by 3"), "{err}");
        }
    }

    #[test]
    fn lists_partitions_and_their_renamings() {
        assert_eq!(solve(&["156790809", "3", "--all"]), answered(ANSWER));
        for (args, expected) in [
            (&["156790809", "3", "--all", "--relabel"][..], 6),
            (&["1111", "2", "--all"], 2),
            (&["1111", "2", "--all", "--relabel"], 4),
            (&["1111", "4", "--all", "--relabel"], 24),
        ] {
            let (status, out, _) = solve(args);
            let blocks: Vec<&str> = out.trim_end().split("\n\n").collect();
            assert_eq!(
                (status, blocks.len(), BTreeSet::from_iter(&blocks).len()),
                (0, expected, expected),
                "{out}"
            );
            let search = Search::new(&args[0].parse().unwrap(), args[1].parse().unwrap());
            assert!(blocks.iter().all(|block| search.verify(&block.parse().unwrap()).is_ok()), "{out}");
        }
    }

    #[test]
    fn reads_a_file() {
        let path = env::temp_dir().join(format!("equipart-solve-{}.txt", process::id()));
        fs::write(&path, "1,5,6\n7,9,0\n8,0,9\n").unwrap();
        let result = solve(&[path.to_str().unwrap(), "3"]);
        fs::remove_file(&path).unwrap();
        assert_eq!(result, answered(ANSWER));
    }

    #[test]
    fn reads_standard_input() {
        assert_eq!(read_grid(Path::new("-"), &b"1 2\n3 4\n"[..]), "1234".parse());
    }

    #[test]
    fn explains_bad_input() {
        for (args, words) in [
            (&["gird.txt", "3"][..], "there is no file `gird.txt`"),
            (&["10/3x3.csv", "3"], "there is no file"),
            (&["examples", "3"], "can't read `examples`"),
            (&["15679x809", "3"], "line 1, column 6"),
            (&["12345", "5"], "not a square"),
            (&["", "1"], "<GRID>"),
            (&["1111", "0"], "at least 1"),
            (&["1111"], "<K>"),
            (&["1111", "2", "--relabel"], "--all"),
            (&["1111", "2", "--time-limit=-1"], "number of seconds"),
            (&["1111", "2", "--time-limit", "NaN"], "number of seconds"),
        ] {
            let (status, out, err) = solve(args);
            assert_eq!((status, out.as_str()), (2, ""), "{args:?}");
            assert!(err.contains(words), "{args:?}: {err}");
        }
    }

    #[test]
    fn help_is_an_answer() {
        let (status, out, _) = solve(&["--help"]);
        assert!(status == 0 && out.contains("Exit status"), "{out}");
    }

    #[test]
    fn a_stop_is_not_none() {
        let (status, out, err) = solve(&["156790809", "3", "--time-limit", "0"]);
        assert_eq!((status, out.as_str()), (3, ""));
        assert!(err.contains("time limit"), "{err}");
    }

    #[test]
    fn the_time_limit_covers_renamings() {
        assert_eq!(solve(&[&"1".repeat(25), "25", "--all", "--relabel", "--time-limit", "0.05"]).0, 3);
    }

    #[test]
    fn a_closed_pipe_ends_an_endless_listing_quietly() {
        let (reader, mut writer) = io::pipe().unwrap();
        drop(reader);
        let mut err = Vec::new();
        let status = run(["solve", &"1".repeat(81), "9", "--all"], &mut writer, &mut err);
        assert_eq!((status, err), (0, Vec::new()));
    }
}
