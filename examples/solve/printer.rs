//! Writes the answers.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};
use std::path::Path;
use std::{env, fs};

use equipart::{Error, Partition, Search};

use crate::spinner::Spinner;

/// Light backgrounds among a terminal's 256 colours, which differ in more than red against green.
const BACKGROUNDS: [u8; 8] = [214, 117, 228, 175, 79, 252, 105, 173];

/// Whether a terminal should get colours: see <https://no-color.org>.
pub fn wants_colour() -> bool {
    env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Writes answers, with a blank line between two.
pub struct Printer<'a> {
    pub out: &'a mut dyn Write,
    pub spinner: &'a Spinner,
    pub is_coloured: bool,
    /// Its cells, pins, links and walls are drawn in the picture.
    pub search: Search,
    /// The files for the first partition.
    pub picture: Option<&'a Path>,
    pub labels: Option<&'a Path>,
    pub raster: Option<&'a Path>,
    /// Gets the first partition's sizes, sums and border, if the user wants those.
    pub summary: Option<String>,
    pub is_first: bool,
}

impl Printer<'_> {
    pub fn print(&mut self, answer: &impl Display) -> Result<(), Error> {
        let gap = if self.is_first { "" } else { "\n" };
        self.is_first = false;
        Ok(self.spinner.aside(|| writeln!(self.out, "{gap}{answer}"))?)
    }

    pub fn print_partition(&mut self, partition: &Partition) -> Result<(), Error> {
        if let Some(summary) = self.summary.as_mut().filter(|_| self.is_first) {
            for group in partition.groups() {
                let _ =
                    writeln!(summary, "group {}: size {}, sum {}", group.number(), group.len(), group.sum());
            }
            let _ = writeln!(summary, "border {}", self.search.border_len(partition));
        }
        // The files come first, because a closed pipe ends the program.
        let saved = save(self.picture.take(), || self.search.to_svg(partition))
            .and_then(|()| save(self.labels.take(), || labels_as_csv(partition)))
            .and_then(|()| save(self.raster.take(), || partition.to_raster()));
        if self.is_coloured { self.print(&coloured(partition)) } else { self.print(partition) }?;
        Ok(saved?)
    }
}

fn save(path: Option<&Path>, contents: impl FnOnce() -> String) -> io::Result<()> {
    let Some(path) = path else { return Ok(()) };
    let named =
        |error: io::Error| io::Error::new(error.kind(), format!("can't write `{}`: {error}", path.display()));
    fs::write(path, contents()).map_err(named)
}

fn labels_as_csv(partition: &Partition) -> String {
    let (cols, mut text) = (partition.grid().cols(), String::new());
    for (index, label) in partition.labels().enumerate() {
        text += &label.map_or("#".to_owned(), |group| group.to_string());
        text += match (index + 1) % cols {
            // Without a comma, each digit would be read as a cell.
            0 if cols == 1 => ",\n",
            0 => "\n",
            _ => ",",
        };
    }
    text
}

/// The partition's text, with each group on a background.
fn coloured(partition: &Partition) -> String {
    let (backgrounds, mut labels, mut text) = (backgrounds(partition), partition.labels(), String::new());
    for line in partition.to_string().lines() {
        let mut rest = line;
        for label in labels.by_ref().take(partition.grid().cols()) {
            // A cell is its padding, its word, and the space after it.
            let word = rest.len() - rest.trim_start().len();
            let end = rest[word..].find(' ').map_or(rest.len(), |space| word + space + 1);
            let style = label.map_or("0".to_owned(), |group| format!("30;48;5;{}", backgrounds[group]));
            let _ = write!(text, "\x1b[{style}m{}", &rest[..end]);
            rest = &rest[end..];
        }
        text.push_str(" \x1b[0m\n");
    }
    text.pop();
    text
}

/// By group: a background that no earlier neighbour has, as long as there is one.
fn backgrounds(partition: &Partition) -> Vec<u8> {
    let mut chosen = Vec::new();
    for (number, group) in partition.groups().enumerate() {
        let sides = group.cells().flat_map(|cell| {
            let (row, col) = (cell.row, cell.col);
            [(row.wrapping_sub(1), col), (row, col.wrapping_sub(1)), (row, col + 1), (row + 1, col)]
        });
        let taken: Vec<u8> =
            sides.filter_map(|cell| chosen.get(partition.group_of(cell)?).copied()).collect();
        let mut choices =
            BACKGROUNDS.into_iter().cycle().skip(number % BACKGROUNDS.len()).take(BACKGROUNDS.len());
        chosen.push(choices.find(|choice| !taken.contains(choice)).unwrap_or(BACKGROUNDS[0]));
    }
    chosen
}
