//! From a stream of bytes to text.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::text::error_at;
use crate::{Error, Grid};

/// Holds the header of any raster or map.
const HEAD: usize = 4 << 10;

/// Holds the largest grid at the 25 bytes a cell that numpy writes.
const MAX_BYTES: usize = 512 << 20;

/// All of `input`, unless `check_head` refuses the text at its start.
pub(super) fn read(
    input: &mut dyn Read,
    check_head: fn(&str) -> Result<(), Error>,
) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    if input.take(HEAD as u64).read_to_end(&mut bytes)? < HEAD {
        return Ok(bytes);
    }
    check_head(&decode(&bytes)?)?;
    while bytes.len() <= MAX_BYTES {
        let (start, wanted) = (bytes.len(), (Grid::MAX_CELLS + 1).min(MAX_BYTES + 1 - bytes.len()));
        if input.take(wanted as u64).read_to_end(&mut bytes)? < wanted {
            return Ok(bytes);
        }
        // Without separators, each digit is a cell.
        if wanted > Grid::MAX_CELLS && bytes[start..].iter().all(u8::is_ascii_digit) {
            return Err(Error::TooManyCells);
        }
    }
    let message = format!("the file is longer than {} MiB, which no grid needs", MAX_BYTES >> 20);
    Err(Error::Text { line: 1, column: 1, message })
}

pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    // The zero halves of ASCII give UTF-16 away.
    let head = &bytes[..bytes.len().min(HEAD)];
    let is_high = |half: usize| {
        head.chunks_exact(2).filter(|pair| pair[half] == 0 && pair[1 - half] != 0).count() * 4 > head.len()
    };
    let unmarked = match str::from_utf8(bytes) {
        _ if is_high(1) => UTF_16LE,
        _ if is_high(0) => UTF_16BE,
        Ok(_) => UTF_8,
        Err(_) => WINDOWS_1252,
    };
    // A byte-order mark overrules the choice.
    let (text, ..) = unmarked.decode(bytes);
    let Some(at) = text.find('\0') else { return Ok(text) };
    let found = if text.starts_with("PK") { "a workbook or a zip archive" } else { "a zero byte" };
    Err(error_at(&text, &text[at..], format!("expected text, but found {found}: save the grid as CSV")))
}
