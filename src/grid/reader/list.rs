//! Nested lists, as JSON, Python and numpy print them, and MATLAB's matrices.

use super::Reader;
use super::cells::Cells;
use super::field::{Kind, has_word, kind};
use super::number::DecimalMark;
use crate::text::{error_at, quoted, ragged};
use crate::{Error, Grid};

/// The text from the first bracket on, if it is a list.
pub(super) fn find(text: &str) -> Option<&str> {
    let mut text = text.trim_start();
    while text.starts_with("//") || text.starts_with("# ") {
        let (line, rest) = text.split_once(['\n', '\r'])?;
        // Without a word, it may be a row that starts with a hole.
        text = has_word(line).then_some(rest.trim_start())?;
    }
    let list =
        ["array(", "np.array(", "tensor("].iter().find_map(|call| text.strip_prefix(call)).unwrap_or(text);
    // R prints a matrix under `[,1] [,2]`.
    if list.starts_with("[,1]") && !list.trim_end().ends_with(']') {
        return None;
    }
    // A title may be in brackets too.
    let first = tokens(list.strip_prefix('[')?).next();
    first.is_none_or(|token| kind(token) != Kind::Name).then_some(list)
}

pub(super) fn read(reader: &Reader, text: &str, list: &str) -> Result<Grid, Error> {
    let unexpected = |token: &str, expected: &str| {
        let found = if token.is_empty() { "the end of the file".to_owned() } else { quoted(token) };
        error_at(text, token, format!("expected {expected}, but found {found}"))
    };
    if reader.has_layout() {
        let message = "a list in brackets holds only cells: read it without `header(true)`, `row_labels(true)` \
                       and `long(true)`, or save it as CSV";
        return Err(error_at(text, list, message));
    }
    let list = list.trim_end();
    let mut tokens = tokens(list).peekable();
    let is_nested = tokens.clone().nth(1) == Some("[");
    if is_nested {
        tokens.next();
    }
    let end = &list[list.len()..];
    let mut cells = Cells::new(reader, text, reader.mark.or(Some(DecimalMark::Point)));
    let mut cols = None;
    // In MATLAB, a semicolon ends a row and starts the next.
    let mut semicolon = None;
    while let Some(row) = semicolon.take().or_else(|| tokens.next_if_eq(&"[")) {
        let start = cells.len();
        loop {
            match tokens.next().unwrap_or(end) {
                "]" => break,
                token @ ";" if !is_nested => {
                    semicolon = tokens.next_if_eq(&"]").is_none().then_some(token);
                    break;
                }
                token @ "..." => return Err(unexpected(token, EVERY_VALUE)),
                token @ ("" | "[") => return Err(unexpected(token, "a value or `]`")),
                token @ "," => cells.push(&token[..0])?,
                token => {
                    cells.push(token)?;
                    tokens.next_if_eq(&",");
                }
            }
        }
        let found = cells.len() - start;
        let expected = *cols.get_or_insert(found);
        if found != expected {
            return Err(ragged(text, row, found, expected));
        }
        tokens.next_if(|&token| token == "," && semicolon.is_none());
    }
    if is_nested {
        match tokens.next().unwrap_or(end) {
            "]" => tokens.next_if_eq(&","),
            token @ "..." => return Err(unexpected(token, EVERY_VALUE)),
            token => return Err(unexpected(token, "`[` or `]`")),
        };
    }
    tokens.next_if(|token| *token == ")" || (token.starts_with("dtype=") && token.ends_with(')')));
    tokens.next_if_eq(&";");
    match tokens.next() {
        Some(token) => Err(unexpected(token, "nothing after the list")),
        None => cells.finish(cols.unwrap_or(0)),
    }
}

/// numpy leaves out the middle of a large array when it prints one.
const EVERY_VALUE: &str = "every value (save the array with `numpy.savetxt`)";

/// Brackets, commas, semicolons, and the words between them.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let end = rest.find(|symbol: char| matches!(symbol, '[' | ']' | ',' | ';') || symbol.is_whitespace());
        let token;
        (token, rest) = rest.split_at_checked(end.unwrap_or(rest.len()).max(1))?;
        Some(token)
    })
}
