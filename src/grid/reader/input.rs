//! From a stream of bytes to text, without reading on once the file is bound to be refused.

use std::borrow::Cow;
use std::io::Read;

use crate::text::error_at;
use crate::{Error, Grid};

/// Holds the header of any raster or map.
const HEAD: usize = 4 << 10;

/// Holds the largest grid at the 25 bytes a cell that numpy writes.
const MAX_BYTES: usize = 512 << 20;

/// The lengths at which the text so far is tried. More of them would refuse sooner, and slow good
/// files. The second holds too many cells if each is a digit and a separator.
const CHECKPOINTS: [usize; 4] = [HEAD, 33 << 20, 192 << 20, MAX_BYTES];

/// Bytes 0x80 to 0x9F of Windows-1252. The others are their own code points.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

pub(super) fn read(input: &mut dyn Read, parse: &dyn Fn(&str) -> Result<Grid, Error>) -> Result<Grid, Error> {
    let mut bytes = Vec::new();
    for checkpoint in CHECKPOINTS {
        input.take((checkpoint + 1 - bytes.len()) as u64).read_to_end(&mut bytes)?;
        let is_whole = bytes.len() <= checkpoint;
        let text = decode(&bytes, is_whole);
        refuse_binary(&text)?;
        // DOS programs end a file with Ctrl-Z.
        let result = parse(text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}'));
        match result {
            _ if is_whole => return result,
            Err(Error::TooManyCells) => return result,
            Err(Error::EmptyGrid) if checkpoint > HEAD => return result,
            Err(ref error) if is_overfull(&text) && !is_near_end(error, &text) => return result,
            _ => {}
        }
    }
    let message = format!("the file is longer than {} MiB, which no grid needs", MAX_BYTES >> 20);
    Err(Error::Text { line: 1, column: 1, message })
}

/// Whether `text` has more words than a grid has cells. Until then, what follows may mend a fault: it
/// can show the decimal mark, or make up for rounding.
fn is_overfull(text: &str) -> bool {
    let words = text.as_bytes().split(|byte| b" \t\r\n,;".contains(byte));
    words.filter(|word| !word.is_empty()).nth(Grid::MAX_CELLS).is_some()
}

/// Whether cutting the file off after `text` may be what caused `error`.
fn is_near_end(error: &Error, text: &str) -> bool {
    let end = text.trim_end();
    matches!(
        (error, error_at(text, &end[end.len()..], "")),
        (Error::Text { line, .. }, Error::Text { line: last, .. }) if *line >= last
    )
}

fn refuse_binary(text: &str) -> Result<(), Error> {
    let Some(at) = text.find('\0') else { return Ok(()) };
    let found = if text.starts_with("PK") { "a workbook or a zip archive" } else { "a zero byte" };
    Err(error_at(text, &text[at..], format!("expected text, but found {found}: save the grid as CSV")))
}

fn decode(bytes: &[u8], is_whole: bool) -> Cow<'_, str> {
    if let Some(unit) = utf16_order(bytes) {
        let pairs = bytes.chunks_exact(2);
        // Half a unit at the end may be a lost digit, so it must show.
        let half = (is_whole && !pairs.remainder().is_empty()).then_some(0xfffd);
        let units = pairs.map(|pair| unit([pair[0], pair[1]])).chain(half);
        return char::decode_utf16(units).map(|symbol| symbol.unwrap_or('\u{fffd}')).collect();
    }
    match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(error) if !is_whole && error.error_len().is_none() => {
            String::from_utf8_lossy(&bytes[..error.valid_up_to()])
        }
        Err(_) if bytes.starts_with("\u{feff}".as_bytes()) => String::from_utf8_lossy(bytes),
        Err(_) => bytes.iter().map(|&byte| windows_1252(byte)).collect(),
    }
}

fn windows_1252(byte: u8) -> char {
    let special = (0x80..0xa0).contains(&byte).then(|| WINDOWS_1252.chars().nth(usize::from(byte - 0x80)));
    special.flatten().unwrap_or(char::from(byte))
}

/// How to join two bytes, if this is UTF-16. Without a mark, the zero halves of ASCII give it away.
fn utf16_order(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    let head = &bytes[..bytes.len().min(HEAD)];
    let is_high = |half: usize| {
        let ascii = head.chunks_exact(2).filter(|pair| pair[half] == 0 && pair[1 - half] != 0);
        ascii.count() * 4 > head.len()
    };
    match head {
        [0xff, 0xfe, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] => Some(u16::from_be_bytes),
        _ if is_high(1) => Some(u16::from_le_bytes),
        _ if is_high(0) => Some(u16::from_be_bytes),
        _ => None,
    }
}
