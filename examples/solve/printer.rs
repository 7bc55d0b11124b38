//! Writes the answers.

use std::fmt::{Display, Write as _};
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use equipart::{Error, Partition, Search};

use crate::source::Source;
use crate::spinner::Spinner;

/// Writes answers, with a blank line between two.
pub struct Printer<'a, S: Source> {
    pub source: &'a S,
    pub out: &'a mut dyn Write,
    pub spinner: &'a Spinner,
    pub is_coloured: bool,
    /// Its cells, pins, links and walls are drawn in the picture.
    pub search: Search<S::Map>,
    /// The files for the first partition.
    pub picture: Option<&'a Path>,
    pub labels: Option<&'a Path>,
    pub raster: Option<&'a Path>,
    /// Gets the first partition's sizes, sums and border, if the user wants those.
    pub summary: Option<String>,
    pub is_first: bool,
}

impl<S: Source> Printer<'_, S> {
    pub fn print(&mut self, answer: &impl Display) -> Result<(), Error> {
        let gap = if self.is_first { "" } else { "\n" };
        self.is_first = false;
        Ok(self.spinner.aside(|| writeln!(self.out, "{gap}{answer}"))?)
    }

    pub fn print_partition(&mut self, partition: &Partition<S::Map>) -> Result<(), Error> {
        if let Some(summary) = self.summary.as_mut().filter(|_| self.is_first) {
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
