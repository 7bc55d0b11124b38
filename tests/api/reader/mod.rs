//! Files as people save them.

mod doubts;
mod formats;
mod limits;
mod long;
mod numbers;
mod options;
mod own_text;
mod patterns;
mod programs;
mod tables;

use equipart::grid::Reader;
use equipart::{Error, Grid};

/// The grid that most of the files hold.
const GRID: &str = "1 5 6 / 7 9 0";

/// The grid of the files that need an option.
const SQUARE: &str = "4 7 / 2 9";

#[track_caller]
fn reads(reader: &Reader, file: impl AsRef<[u8]>, expected: &str) {
    let file = file.as_ref();
    let expected = expected.parse::<Grid>().unwrap();
    assert_eq!(reader.read(file), Ok(expected), "{:?}", String::from_utf8_lossy(file));
}

/// Checks that `file` is refused at a line and column, with a message that has `words` in it.
#[track_caller]
fn refuses(reader: &Reader, file: &str, place: (usize, usize), words: &str) {
    match reader.read(file.as_bytes()) {
        Err(Error::Text { line, column, message, .. })
            if (line, column) == place && message.contains(words) => {}
        other => panic!("{file:?} gave {other:?}"),
    }
}

const fn options<T: std::fmt::Debug + Clone + Default + Send + Sync + Eq + std::hash::Hash>() {}

// Losing one of these traits fails the build.
const _: () = options::<(Reader, equipart::grid::Blanks)>();
