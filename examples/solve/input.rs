//! Finds the grid that the command line names.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use equipart::grid::Reader;
use equipart::{Error, Grid, Partition};

pub fn read_grid(argument: &Path, reader: &Reader, stdin: impl Read) -> Result<Grid, Error> {
    if argument == Path::new("-") {
        return reader.read(stdin);
    }
    let text = argument.to_string_lossy();
    if (argument.exists() && !argument.is_dir()) || looks_like_a_name(&text) {
        let named = |error| match error {
            Error::Io { kind: kind @ io::ErrorKind::NotFound, .. } => {
                io::Error::new(kind, format!("there is no file `{text}`")).into()
            }
            Error::Io { kind, .. } => io::Error::new(kind, format!("can't read `{text}`: {error}")).into(),
            _ => error,
        };
        return File::open(argument).map_err(Error::from).and_then(|file| reader.read(file)).map_err(named);
    }
    reader.read(text.as_bytes()).map_err(|error| {
        // In a run of one-digit cells, the plain parser can point at the very character.
        let is_a_run = text.chars().all(|symbol| symbol.is_alphanumeric() || "/#".contains(symbol));
        text.parse::<Grid>().err().filter(|_| is_a_run).unwrap_or(error)
    })
}

/// Reads what `--labels` wrote, as a grid of group numbers.
pub fn read_labels(path: &Path) -> Result<Grid, Error> {
    let reader = Reader::new().header(false).row_labels(false);
    File::open(path)
        .map_err(Error::from)
        .and_then(|file| reader.read(file))
        .map_err(|error| in_file(path, error))
}

/// The grid with the groups that `labels` has at the same places.
pub fn labelled(grid: &Grid, labels: &Grid) -> Result<Partition, Error> {
    let places = (0..labels.rows()).flat_map(|row| (0..labels.cols()).map(move |col| (row, col)));
    Partition::from_labels(grid, places.map(|place| labels.get(place).map(|group| group as usize)))
}

/// Parses each line that is not blank.
pub fn read_lines<T>(path: &Path, parse: fn(&str) -> Result<T, &'static str>) -> Result<Vec<T>, Error> {
    let text = fs::read_to_string(path).map_err(|error| in_file(path, error))?;
    let lines =
        text.trim_start_matches('\u{feff}').lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    lines
        .map(|(line, number)| parse(line).map_err(|why| in_file(path, format!("line {number}: {why}"))))
        .collect()
}

pub fn in_file(path: &Path, error: impl Display) -> Error {
    io::Error::other(format!("in `{}`: {error}", path.display())).into()
}

/// Grid text has no letters. A lone one among digits is taken for a typo, which the reader points at.
fn looks_like_a_name(text: &str) -> bool {
    let letters = text.chars().filter(|symbol| symbol.is_alphabetic()).count();
    letters > 1 || text.starts_with(char::is_alphabetic)
}
