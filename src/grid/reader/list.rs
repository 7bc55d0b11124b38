//! Nested lists, as JSON, Python and numpy print them, and MATLAB's matrices.

use super::cells::Cells;
use super::options::Reader;
use crate::input::{DecimalMark, Kind, Line, Lines, Numbers, has_word, kind};
use crate::text::{counted, quoted};
use crate::{Error, Grid};

const CALLS: [&str; 3] = ["array(", "np.array(", "tensor("];

pub(super) struct List {
    first_line: usize,
    /// Whether the rows stand inside a further pair of brackets.
    is_nested: bool,
    state: State,
    /// The length of the first row, and the number of cells before the current one.
    cols: Option<usize>,
    row_start: usize,
}

/// What the last token was.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Start,
    /// The outer bracket, or the end of a row.
    Between,
    /// A comma after a row.
    Comma,
    /// The start of a row, or a comma in it.
    BeforeValue,
    /// A semicolon, which ends a row in MATLAB.
    Semicolon,
    Value,
    Closed,
}

impl List {
    pub(super) fn find(reader: &Reader, head: Line<'_>) -> Result<Option<Self>, Error> {
        let Some(list) = first_bracket(head.text) else { return Ok(None) };
        if reader.has_layout() {
            let message = "a list in brackets holds only cells: read it without `header(true)`, \
                           `row_labels(true)` and `long(true)`, or save it as CSV";
            return Err(head.error(&list[..1], message.to_owned()));
        }
        let is_nested = tokens(list).nth(1) == Some("[");
        let state = if is_nested { State::Start } else { State::Between };
        Ok(Some(Self { first_line: head.place(list).0, is_nested, state, cols: None, row_start: 0 }))
    }

    pub(super) fn read(mut self, reader: &Reader, lines: &mut Lines<'_>) -> Result<Grid, Error> {
        let mut cells =
            Cells::new(reader, Numbers::new(reader.decimals, reader.mark.or(Some(DecimalMark::Point))));
        lines.skip_to(self.first_line)?;
        while let Some(line) = lines.next_line()? {
            let start = if line.number == self.first_line { line.text.find('[') } else { None };
            for token in tokens(&line.text[start.unwrap_or(0)..]) {
                self.state = self.step(&mut cells, line, token)?;
            }
        }
        if !self.is_complete() {
            return Err(lines.error_at_end("expected `]`, but found the end of the file".to_owned()));
        }
        cells.finish(self.cols.unwrap_or(0))
    }

    fn is_complete(&self) -> bool {
        self.state == State::Closed
            || (matches!(self.state, State::Between | State::Comma) && !self.is_nested)
    }

    fn step(&mut self, cells: &mut Cells<'_>, line: Line<'_>, token: &str) -> Result<State, Error> {
        use State::{BeforeValue, Between, Closed, Comma, Semicolon, Start, Value};

        let unexpected =
            |expected| Err(line.error(token, format!("expected {expected}, but found {}", quoted(token))));
        let is_suffix = matches!(token, ")" | ";" | ",") || token.starts_with("dtype=");
        match (self.state, token) {
            // numpy leaves out the middle of a large array when it prints one.
            (_, "...") => unexpected("every value (save the array with `numpy.savetxt`)"),
            (Start, _) | (Semicolon, "]") => Ok(Between),
            (Between, ",") => Ok(Comma),
            (Between | Comma, "[") | (Value, ",") => Ok(BeforeValue),
            (Between | Comma, "]") if self.is_nested => Ok(Closed),
            _ if self.is_complete() && is_suffix => Ok(Closed),
            _ if self.is_complete() => unexpected("nothing after the list"),
            (Between | Comma | Closed, _) => unexpected("`[` or `]`"),
            (_, "]") => self.end_row(cells, line, token).map(|()| Between),
            (_, ";") if !self.is_nested => self.end_row(cells, line, token).map(|()| Semicolon),
            (_, "[" | ";") => unexpected("a value or `]`"),
            (_, ",") => cells.push(line, &token[..0]).map(|()| BeforeValue),
            _ => cells.push(line, token).map(|()| Value),
        }
    }

    fn end_row(&mut self, cells: &Cells<'_>, line: Line<'_>, token: &str) -> Result<(), Error> {
        let found = cells.len() - std::mem::replace(&mut self.row_start, cells.len());
        let expected = *self.cols.get_or_insert(found);
        if found == expected {
            return Ok(());
        }
        let found = counted(found as u64, "cell");
        Err(line
            .error(token, format!("the row that ends here has {found}, but the first row has {expected}")))
    }
}

/// The text from the first bracket on, if it is a list.
fn first_bracket(text: &str) -> Option<&str> {
    let mut text = text.trim_start();
    while text.starts_with("//") || text.starts_with("# ") {
        let (line, rest) = text.split_once(['\n', '\r'])?;
        // Without a word, it may be a row that starts with a hole.
        text = has_word(line).then_some(rest.trim_start())?;
    }
    let list = CALLS.iter().find_map(|call| text.strip_prefix(call)).unwrap_or(text);
    // R prints a matrix under `[,1] [,2]`.
    if list.starts_with("[,1]") && !list.trim_end().ends_with(']') {
        return None;
    }
    // A title may be in brackets too.
    let first = tokens(list.strip_prefix('[')?).next();
    first.is_none_or(|token| kind(token) != Kind::Name).then_some(list)
}

/// Brackets, commas, semicolons, and the words between them.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let end = rest.find(|symbol: char| matches!(symbol, '[' | ']' | ',' | ';') || symbol.is_whitespace());
        let token;
        (token, rest) = rest.split_at_checked(end.unwrap_or(rest.len()).max(1))?;
        Some(token)
    })
}
