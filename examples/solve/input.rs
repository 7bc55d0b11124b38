//! Finds the grid that the command line names.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use equipart::grid::Reader;
use equipart::{Error, Grid};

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

/// Grid text has no letters. A lone one among digits is taken for a typo, which the reader points at.
fn looks_like_a_name(text: &str) -> bool {
    let letters = text.chars().filter(|symbol| symbol.is_alphabetic()).count();
    letters > 1 || text.starts_with(char::is_alphabetic)
}
