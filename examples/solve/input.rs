//! Finds the files that the command line names, and reads those of grids.

use std::array;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use equipart::grid::Reader;
use equipart::{Error, Grid, Partition};

/// The file or the standard input that the argument names, unless it is a grid itself.
pub fn open(argument: &Path, stdin: impl Read + 'static) -> Result<Option<Box<dyn Read>>, Error> {
    let text = argument.to_string_lossy();
    if argument == Path::new("-") {
        return Ok(Some(Box::new(stdin)));
    } else if (!argument.exists() || argument.is_dir()) && !looks_like_a_name(&text) {
        return Ok(None);
    }
    let file = if argument.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { File::open(argument) };
    match file {
        Ok(file) => Ok(Some(Box::new(file))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(bad_usage(format!("there is no file `{text}`")))
        }
        Err(error) => Err(bad_usage(format!("can't read `{text}`: {error}"))),
    }
}

pub fn read_grid(argument: &Path, reader: &Reader, stdin: impl Read + 'static) -> Result<Grid, Error> {
    if let Some(input) = open(argument, stdin)? {
        return reader.read(input);
    }
    let text = argument.to_string_lossy();
    reader.read(text.as_bytes()).map_err(|error| {
        // In a run of one-digit cells, the plain parser can point at the very character.
        let is_a_run = text.chars().all(|symbol| symbol.is_alphanumeric() || "/#".contains(symbol));
        text.parse::<Grid>().err().filter(|_| is_a_run).unwrap_or(error)
    })
}

/// Reads what `--labels` wrote, as a grid of group numbers. A spreadsheet may have labelled it since.
pub fn read_labels(path: &Path) -> Result<Grid, Error> {
    let any = Reader::new().keep_totals(true);
    let unlabelled = any.clone().row_labels(false);
    let bytes = fs::read(path).map_err(|error| in_file(path, error))?;
    read_side_file(&bytes, &[unlabelled.clone().header(false), unlabelled, any])
        .map_err(|error| in_file(path, error))
}

/// The grid with the groups that `labels` has at the same places. They count from 0 or from 1.
pub fn labelled(grid: &Grid, labels: &Grid) -> Result<Partition, Error> {
    let places = (0..labels.rows()).flat_map(|row| (0..labels.cols()).map(move |col| (row, col)));
    let groups = places.map(|place| labels.get(place).map(|group| group as usize));
    let first = usize::from(!groups.clone().any(|group| group == Some(0)));
    Partition::from_labels(grid, groups.map(|group| Some(group? - first))).map_err(|mut error| {
        if let Error::SkippedGroup { group, .. } = &mut error {
            *group += first;
        }
        error
    })
}

/// Reads a table with one whole number in each line for each of `columns`.
pub fn read_table<const N: usize>(path: &Path, columns: [&str; N]) -> Result<Vec<[usize; N]>, Error> {
    let unlabelled = Reader::new().keep_totals(true).row_labels(false);
    let bytes = fs::read(path).map_err(|error| in_file(path, error))?;
    let table = match read_side_file(&bytes, &[unlabelled.clone().header(false), unlabelled]) {
        Err(Error::EmptyGrid) => return Ok(Vec::new()),
        table => table.map_err(|error| in_file(path, error))?,
    };
    let expected = format!("expected `{}` in each line", columns.join(","));
    if table.cols() != N || table.cell_count() != N * table.rows() {
        return Err(in_file(path, format!("{expected}, which is {N} numbers")));
    }
    if has_other_order(&bytes, &columns) {
        return Err(in_file(path, format!("{expected}, but the header has another order")));
    }
    Ok((0..table.rows())
        .map(|row| array::from_fn(|col| table.get((row, col)).unwrap_or(0) as usize))
        .collect())
}

/// Reads with the first of `readers` that takes the file. Each should pass over more than the one before.
fn read_side_file(bytes: &[u8], readers: &[Reader]) -> Result<Grid, Error> {
    let mut furthest = None;
    for reader in readers {
        match reader.read(bytes) {
            Err(Error::Text { line, column, message, .. }) => {
                if furthest.as_ref().is_none_or(|&(before, _)| line > before) {
                    furthest =
                        Some((line, format!("line {line}, column {column}: {}", without_options(&message))));
                }
            }
            result => return result,
        }
    }
    Err(io::Error::other(furthest.unwrap_or_default().1).into())
}

/// `message` up to its advice on the reader's options, which the command line applies only to the map.
pub fn without_options(message: &str) -> &str {
    let options = ["`blanks(", "`decimal", "`ends(", "`header(", "`id(", "`no_data(", "`row_labels("];
    let Some(advice) = options.iter().filter_map(|option| message.find(option)).min() else { return message };
    let clause = [": ", "; ", ", or "].iter().filter_map(|mark| message[..advice].rfind(mark)).max();
    &message[..clause.unwrap_or(message.len())]
}

/// Whether a header names rows and columns, but not in the order of `columns`.
fn has_other_order(bytes: &[u8], columns: &[&str]) -> bool {
    let meaning = |word: &str| match word {
        "row" | "r" | "y" | "lat" | "latitude" | "northing" => Some("row"),
        "col" | "column" | "c" | "x" | "lon" | "longitude" | "easting" => Some("col"),
        "group" => Some("group"),
        _ => None,
    };
    let text = encoding_rs::UTF_8.decode(bytes).0.to_lowercase();
    text.split(['\n', '\r']).any(|line| {
        let fields = line.split([',', ';', '|', '\t', ' ', '#']).filter(|field| !field.is_empty());
        let names: Vec<_> = fields
            .map(|field| field.split(|symbol: char| !symbol.is_alphabetic()).find_map(meaning))
            .collect();
        let is_header =
            names.len() == columns.len() && names.contains(&Some("row")) && names.contains(&Some("col"));
        is_header && names.iter().zip(columns).any(|(name, column)| name.is_some_and(|name| name != *column))
    })
}

pub fn in_file(path: &Path, error: impl Display) -> Error {
    bad_usage(format!("in `{}`: {error}", path.display()))
}

pub fn bad_usage(message: impl Into<String>) -> Error {
    io::Error::other(message.into()).into()
}

/// Grid text has no letters. A lone one among digits is taken for a typo, which the reader points at.
fn looks_like_a_name(text: &str) -> bool {
    let letters = text.chars().filter(|symbol| symbol.is_alphabetic()).count();
    letters > 1 || text.starts_with(char::is_alphabetic)
}
