//! Writes the answers, and shows progress on a terminal meanwhile.

use std::fmt::{Display, Write as _};
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, fs};

use equipart::{Partition, Search};

use crate::failure::Failure;
use crate::source::Source;

/// Whether a terminal should get colours: see <https://no-color.org>.
pub fn wants_colour() -> bool {
    env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Writes answers, with a blank line between two.
pub struct Printer<'a, S: Source> {
    pub source: &'a S,
    pub out: &'a mut dyn Write,
    pub spinner: &'a Spinner,
    pub is_coloured: bool,
    /// The search whose cells, pins, links and walls are drawn in the picture.
    pub search: Search<S::Map>,
    /// Where to save the first partition as a picture. Saving takes the path, as it takes the next two.
    pub picture: Option<&'a Path>,
    pub labels: Option<&'a Path>,
    pub raster: Option<&'a Path>,
    /// Gets the first partition's sizes, sums and border, if the user wants those.
    pub summary: Option<String>,
    pub is_first: bool,
}

impl<S: Source> Printer<'_, S> {
    pub fn print(&mut self, answer: &impl Display) -> Result<(), Failure> {
        let gap = if self.is_first { "" } else { "\n" };
        self.is_first = false;
        Ok(self.spinner.aside(|| writeln!(self.out, "{gap}{answer}"))?)
    }

    pub fn print_partition(&mut self, partition: &Partition<S::Map>) -> Result<(), Failure> {
        if self.is_first
            && let Some(summary) = &mut self.summary
        {
            for group in partition.groups() {
                let _ =
                    writeln!(summary, "group {}: size {}, sum {}", group.number(), group.len(), group.sum());
            }
            let len = self.search.border_len(partition);
            let cost = self.search.border_cost(partition);
            let cost = if cost == len as u64 { String::new() } else { format!(", cost {cost}") };
            let _ = writeln!(summary, "border {len}{cost}");
        }
        // The files come first, because a closed pipe ends the program.
        let saved = save(self.picture.take(), || self.search.to_svg(partition))
            .and_then(|()| save(self.labels.take(), || self.source.labels(partition)))
            .and_then(|()| save(self.raster.take(), || S::raster(partition).unwrap_or_default()));
        self.print(&self.source.printed(partition, self.is_coloured))?;
        Ok(saved?)
    }
}

fn save(path: Option<&Path>, contents: impl FnOnce() -> String) -> io::Result<()> {
    let Some(path) = path else { return Ok(()) };
    let named =
        |error: io::Error| io::Error::new(error.kind(), format!("can't write `{}`: {error}", path.display()));
    fs::write(path, contents()).map_err(named)
}

/// Work shorter than this shows no progress, so that quick answers don't flicker.
const QUIET_TIME: Duration = Duration::from_millis(500);
const FRAME_TIME: Duration = Duration::from_millis(100);
const FRAMES: [char; 4] = ['|', '/', '-', '\\'];

/// Shows long work on standard error, if that is a terminal. Dropping it wipes the line.
pub struct Spinner {
    line: Arc<Mutex<StatusLine>>,
    shares_the_screen: bool,
}

struct StatusLine {
    start: Instant,
    /// The time after `start` at which the next frame is due.
    next_frame: Duration,
    frames_drawn: usize,
    /// How many characters are on the screen.
    width: usize,
}

impl Spinner {
    pub fn new() -> Self {
        let line = StatusLine { start: Instant::now(), next_frame: QUIET_TIME, frames_drawn: 0, width: 0 };
        Self { line: Arc::new(Mutex::new(line)), shares_the_screen: io::stdout().is_terminal() }
    }

    pub fn watch<M>(&self, search: Search<M>) -> Search<M> {
        if !io::stderr().is_terminal() {
            return search;
        }
        let line = Arc::clone(&self.line);
        search.on_progress(move |progress| {
            let done = match (progress.value().zip(progress.bound()), progress.fraction()) {
                (Some((value, bound)), _) => format!(", value {value}, bound {bound}"),
                (None, Some(done)) => format!(", {:.0}% done", 100.0 * done),
                (None, None) => String::new(),
            };
            lock(&line).draw(&done);
            ControlFlow::Continue(())
        })
    }

    /// Keeps the spinner out of the way of what `write` prints.
    pub fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        if !self.shares_the_screen {
            return write();
        }
        let mut line = lock(&self.line);
        line.wipe();
        write()
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        lock(&self.line).wipe();
    }
}

fn lock(line: &Mutex<StatusLine>) -> MutexGuard<'_, StatusLine> {
    line.lock().unwrap_or_else(PoisonError::into_inner)
}

// A failure to show progress is no reason to stop, so write errors are ignored.
impl StatusLine {
    fn draw(&mut self, done: &str) {
        let elapsed = self.start.elapsed();
        if elapsed < self.next_frame {
            return;
        }
        let frame = FRAMES[self.frames_drawn % FRAMES.len()];
        let text = format!("{frame} searching for {:.1} s{done}", elapsed.as_secs_f64());
        self.width = self.width.max(text.len());
        _ = write!(io::stderr(), "\r{text:<0$}", self.width);
        self.next_frame = elapsed + FRAME_TIME;
        self.frames_drawn += 1;
    }

    fn wipe(&mut self) {
        if self.width > 0 {
            _ = write!(io::stderr(), "\r{}\r", " ".repeat(self.width));
            self.width = 0;
        }
    }
}
