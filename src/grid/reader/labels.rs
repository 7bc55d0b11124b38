//! Sorts the top of a table into titles, a header and rows, and decides whether its first row and its first column
//! are cells or labels.
//!
//! Numbers can be labels too. To be taken for an index, a line must have the shape of one, and be unlike the lines
//! beside it. Even then it may be cells, so the table is refused until an option settles it:
//!
//! ```text
//!  1  2  3  4  5      1  2  3  4  5      1  2  3  4  5
//!  6  7  8  9 10      2  4  6  8 10      7  1  9  9  4
//! 11 12 13 14 15      3  6  9 12 15      2  8  0  3  3
//!      cells              cells        a header, or cells
//! ```

use rustc_hash::FxHashSet;

use super::shape::{Dialect, Labels, LineShape, Pattern, SAMPLE};
use crate::Error;
use crate::grid::is_separator;
use crate::input::{Kind, Separator, has_word, is_one_of, kind, unquoted};
use crate::text::{Excerpt, counted, quoted};

/// The first lines of a table that are not blank, divided into titles and comments, a header, and rows of cells.
#[derive(Clone)]
pub(super) struct Top<'a> {
    pub(super) head: Excerpt<'a>,
    pub(super) pattern: Pattern<'a>,
    /// The titles and comments above the rows.
    pub(super) notes: Vec<LineShape<'a>>,
    pub(super) header: Option<LineShape<'a>>,
    /// The rows among the first `SAMPLE` lines. There is at least one.
    pub(super) rows: Vec<LineShape<'a>>,
}

impl<'a> Top<'a> {
    pub(super) fn find(dialect: Dialect<'a>, head: Excerpt<'a>) -> Result<Self, Error> {
        let rows = dialect.rows(head.text);
        let rows = rows.filter(|row| Separator::named_by(row).is_none() && !row.chars().all(is_separator));
        let lines: Vec<_> =
            rows.map(|row| LineShape::new(dialect, row)).filter(|line| line.used > 0).take(SAMPLE).collect();
        // Pick the line that is most surely a row: the first of the widest lines with only values, and perhaps a
        // label. The other lines are judged against this model.
        let rank = |line: &LineShape<'_>| {
            let width = if line.is_sound() { line.used } else { line.values };
            (!line.starts_like_comment(), line.is_sound(), line.values > 0, width)
        };
        let model_at = (0..lines.len()).rev().max_by_key(|&at| rank(&lines[at])).ok_or(Error::EmptyGrid)?;
        let model = &lines[model_at];
        let labels = match dialect.reader.row_labels {
            Some(true) | None if model.is_labelled => Labels::Names,
            Some(true) => Labels::Numbers,
            _ => Labels::None,
        };
        let pattern = Pattern { dialect, width: model.used, labels };
        let mut top = Self { head, pattern, notes: Vec::new(), header: None, rows: Vec::new() };
        // Check whether no line has a value. The `#` that opens a comment was counted as one, since `#` also marks
        // a hole, so discount it.
        if lines.iter().all(|line| line.values == usize::from(line.first == "#" && line.names > 0)) {
            top.refuse_text(&lines)?;
        }
        let header_at = top.find_names(&lines[..model_at], model);
        for (at, line) in lines.iter().enumerate() {
            let is_above = top.rows.is_empty() && at < model_at;
            // A line above the header is a note even if it has a label and a number, as `Year,2024` does.
            let is_unlike_row = line.used < model.used || (dialect.has_spaces() && !line.is_sound());
            let is_preamble =
                is_above && header_at > Some(at) && line.is_labelled && has_word(line.first) && is_unlike_row;
            let may_be_note = at != model_at && !(is_above && top.header.is_some() && line.values > 0);
            if is_above && header_at == Some(at) {
                top.header = Some(*line);
            } else if pattern.is_comment(line)
                || is_preamble
                || (may_be_note && pattern.is_note(line, is_above && top.header.is_none()))
            {
                if is_above {
                    top.notes.push(*line);
                }
            } else {
                top.rows.push(*line);
            }
        }
        if top.rows.is_empty() { Err(Error::EmptyGrid) } else { Ok(top) }
    }

    /// The number of fields in a row. Empty ones at the end count only where another row, or the header, fills them.
    pub(super) fn width(&self) -> usize {
        let filled = self.rows.iter().map(|row| row.used).max().unwrap_or(1).min(self.rows[0].fields);
        let counts = |header: &LineShape<'_>| header.used <= self.rows[0].fields || header.first.is_empty();
        filled.max(self.header.filter(counts).map_or(0, |header| header.used))
    }

    /// Refuses a file whose lines hold only text, unless the first of them has a field that could be a mistyped
    /// number, such as `1O`.
    fn refuse_text(&self, lines: &[LineShape<'a>]) -> Result<(), Error> {
        let mut lines = lines.iter().filter(|line| !line.starts_like_comment());
        let first = lines.next().ok_or(Error::EmptyGrid)?;
        if first.texts > first.names {
            return Ok(());
        }
        // Quote a line with digits if there is one, such as `$5,$7`. It shows the user the fault better than a title would.
        let found = lines.rfind(|line| line.text.bytes().any(|byte| byte.is_ascii_digit())).unwrap_or(first);
        let message = format!(
            "expected rows of plain numbers, but found only text such as {}",
            quoted(found.text.trim())
        );
        Err(self.head.error(found.text, message))
    }

    /// The index of the line in `above` that is a header of column names, if any. `model` is a typical row, and
    /// `above` the lines before it.
    fn find_names(&self, above: &[LineShape<'a>], model: &LineShape<'a>) -> Option<usize> {
        if self.pattern.dialect.reader.header == Some(false) {
            return None;
        }
        let is_full = |line: &LineShape<'_>| (model.used..=model.fields).contains(&line.used);
        // A header may be one field shorter than the rows, because R writes no name above its column of row labels.
        let is_short = |line: &LineShape<'_>| {
            let is_blank_row = line.fields >= model.used && self.pattern.labels == Labels::Names;
            let is_title = line.used == 1 && !(line.first.starts_with('"') && model.first.starts_with('"'));
            line.used + 1 == model.used
                && line.is_labelled
                && !model.first.is_empty()
                && !is_blank_row
                && !is_title
        };
        let is_series =
            |line: &LineShape<'_>| line.second.starts_with('"') || are_siblings(&[line.first, line.second]);
        let find = |fits: &dyn Fn(&LineShape<'_>) -> bool| {
            above.iter().position(|line| fits(line) && self.has_names(line))
        };
        find(&|line| is_short(line) && is_series(line)).or_else(|| find(&is_full)).or_else(|| find(&is_short))
    }

    /// Whether `line` has only names, no two of which are the same. Under `header(true)` they may repeat.
    fn has_names(&self, line: &LineShape<'a>) -> bool {
        let dialect = self.pattern.dialect;
        let fields = dialect.split(line.text).take(line.used).filter(|field| !unquoted(field).is_empty());
        // A header may start with `#`: in `#,a,b` it names a column of row numbers, and `#x,y` is a comment that
        // names the columns.
        let has_hash = line.first.starts_with('#') && line.names > usize::from(line.first == "#");
        let is_date = |field| {
            self.pattern.labels == Labels::Names
                && dialect.kind(field) == Kind::Other
                && field.starts_with(|symbol: char| symbol.is_ascii_digit() || symbol == '"')
                && field.contains(['-', '/', 'Q'])
        };
        let mut seen = FxHashSet::default();
        let is_stated = dialect.reader.header == Some(true);
        let is_name = |field: &'a str| {
            // Names in an encoding other than UTF-8 decode to runs of U+FFFD, which may be equal. So they are allowed to repeat.
            let is_garbled = line.names > 0 && field.chars().all(|symbol| symbol == '\u{fffd}');
            is_garbled
                || ((dialect.kind(field) == Kind::Name || is_date(field))
                    && (seen.insert(field) || is_stated))
        };
        // A lone unquoted field without a word, such as `x` or `x1`, may be a mistyped value, so it is no header. R's name `V1` is one.
        let is_typo =
            line.used == 1 && !has_word(line.first) && !line.first.starts_with('"') && line.first != "V1";
        !is_typo && !self.pattern.is_comment(line) && fields.skip(usize::from(has_hash)).all(is_name)
    }

    /// Whether a title or a comment has one field for each column, not counting a `#` that stands alone.
    pub(super) fn fits(&self, note: &LineShape<'_>) -> bool {
        note.used - usize::from(note.first == "#" && self.pattern.dialect.has_spaces()) == self.pattern.width
    }

    /// Makes the first row the header.
    pub(super) fn take_header(&mut self) -> Result<(), Error> {
        if let Some(earlier) = self.header.replace(self.rows.remove(0)) {
            self.notes.push(earlier);
        }
        if self.rows.is_empty() { Err(Error::EmptyGrid) } else { Ok(()) }
    }

    /// Whether the rows look like a data frame printed by pandas: column numbers such as `0 1`, above longer rows that each start
    /// with a name or with a row number counted from 0.
    pub(super) fn is_printed_frame(&self) -> bool {
        let dialect = self.pattern.dialect;
        let top = &self.rows[0];
        let below = &self.rows[1..];
        dialect.has_spaces()
            && dialect.reader.header != Some(false)
            && dialect.reader.row_labels != Some(false)
            && top.text.starts_with(' ')
            && below.first().is_some_and(|next| next.used == top.used + 1)
            && counting(dialect.split(top.text)) == Some(0)
            && (counting(below.iter().map(|row| row.first)) == Some(0)
                || below.iter().all(|row| row.is_labelled))
    }

    /// Finds the header that `header(true)` promises, if no line of names was found.
    pub(super) fn take_stated_header(&mut self) -> Result<(), Error> {
        if self.header.is_some() {
            return Ok(());
        }
        let width = self.pattern.width;
        let has_spaces = self.pattern.dialect.has_spaces();
        let top = self.rows[0];
        if top.texts <= usize::from(top.is_labelled)
            && let Some(note) = self.notes.iter().rfind(|note| self.fits(note))
        {
            self.header = Some(*note);
            return Ok(());
        }
        let may_be_names = |note: &&LineShape<'_>| {
            note.texts > 1 && (!has_spaces || note.used + 1 >= width) && !self.pattern.is_comment(note)
        };
        if top.is_sound()
            && let Some(note) = self.notes.last().filter(may_be_names)
        {
            return Err(self.unfit_header(note));
        }
        let lacks_corner = top.used + 1 == width && self.pattern.labels != Labels::None;
        let is_padded = top.fields >= width && (top.used > 1 || top.is_labelled);
        if top.used != width && !lacks_corner && !is_padded {
            return Err(self.unfit_header(&top));
        }
        self.take_header()
    }

    /// The error for a line that `header(true)` may mean, but that does not have a name for each column.
    pub(super) fn unfit_header(&self, line: &LineShape<'_>) -> Error {
        let message = format!(
            "{} could be a title, or the header that `header(true)` asks for: delete a title, or give the header \
             one name for each of the {}",
            quoted(line.text.trim()),
            counted(self.pattern.width as u64, "field")
        );
        self.head.error(line.text, message)
    }
}

/// Column names that say that the column numbers the rows.
pub(super) const INDEX_NAMES: [&str; 7] = ["#", "id", "index", "row", "row.names", "rowname", "unnamed: 0"];

/// What the first row or the first column of a table is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Cells,
    Labels,
    /// The first row or column could be cells or labels, and only an option of the reader can settle which.
    Either,
}

impl<'a> Top<'a> {
    /// The fields of a row, without the empty ones at its end.
    pub(super) fn fields(&self, row: &LineShape<'a>) -> Vec<&'a str> {
        self.pattern.dialect.split(row.text).take(row.used).collect()
    }

    /// Whether spaces separate the fields or `/` ends the rows, as in a grid typed by hand or printed, and unlike a
    /// spreadsheet's export.
    pub(super) fn is_typed(&self) -> bool {
        self.pattern.dialect.has_spaces() || self.pattern.dialect.has_slashes
    }

    /// The top left corner of the table as rows or as columns, without the first `skipped` fields of each row.
    fn lines(&self, direction: Orientation, skipped: usize) -> Vec<Vec<&'a str>> {
        let width = self.pattern.width.min(SAMPLE);
        let fields = |row: &LineShape<'a>| -> Vec<&'a str> {
            let padded = self.pattern.dialect.split(row.text).chain(std::iter::repeat(""));
            padded.take(width).skip(skipped).collect()
        };
        let rows: Vec<_> = self.rows.iter().map(fields).collect();
        match direction {
            Orientation::Across => rows,
            Orientation::Down => {
                (0..rows[0].len()).map(|col| rows.iter().map(|row| row[col]).collect()).collect()
            }
        }
    }

    /// Whether the first row is cells or labels, in a table without a header of names. It is surely labels only if
    /// the first column is too.
    pub(super) fn first_row(&self) -> Role {
        let dialect = self.pattern.dialect;
        let [top, next, ..] = &self.rows[..] else { return Role::Cells };
        let corner = dialect.kind(top.first);
        if top.used < 2 || (corner == Kind::Value && self.is_typed()) {
            return Role::Cells;
        }
        let after_corner = self.lines(Orientation::Across, 1);
        let is_doubtful = match corner {
            Kind::Empty => return self.row_with_empty_corner(),
            Kind::Value => {
                let rows = self.lines(Orientation::Across, 0);
                // A pivot table may have a 0 as its top left field, so the rest of the first row is also tested without that
                // field.
                let is_pivot = top.used > 4 && has_index_shape(&after_corner, Orientation::Across);
                (is_pivot || has_index_shape(&rows, Orientation::Across)) && !is_like_the_others(&rows)
            }
            // The top left field is text but the field under it is not, so the first row may be a header if the
            // rows are said to have labels.
            _ if !next.is_labelled => dialect.reader.row_labels == Some(true),
            _ => {
                let is_numbered = top.used > 2 && is_series(&after_corner[0]);
                (is_numbered || has_index_shape(&after_corner, Orientation::Across))
                    && !is_like_the_others(&after_corner)
                    && !are_siblings(&[top.first, next.first])
            }
        };
        if is_doubtful { Role::Either } else { Role::Cells }
    }

    /// Whether the first row is cells or labels, when its first field is empty, as it is above the index column
    /// that pandas writes.
    fn row_with_empty_corner(&self) -> Role {
        let row_labels = self.pattern.dialect.reader.row_labels;
        let top = &self.rows[0];
        let across = &self.fields(top)[1..];
        let down: Vec<_> = self.rows[1..].iter().map(|row| row.first).collect();
        let across_start = counting(across.iter().copied());
        let down_start = counting(down.iter().copied());

        let is_named = self.rows[1..].iter().all(|row| row.is_labelled)
            && (is_series(across) || (down.len() > 1 && kind(down[0]) == Kind::Name));
        let is_numbered = across.len() > 1 && is_series(across);
        let is_counted = (across_start, down_start) == (Some(0), Some(0))
            || (is_numbered && down.len() > 1 && matches!(down_start, Some(0 | 1)));
        if is_named || is_counted {
            let is_whole = top.texts == 0 && top.used == self.pattern.width;
            return if is_whole && row_labels != Some(false) { Role::Labels } else { Role::Either };
        }
        let has_axes = is_axis(&floats(across)) && is_axis(&floats(&down));
        let counts = (is_numbered && across_start != Some(1)) || (down_start == Some(0) && down.len() > 2);
        if has_axes || counts || row_labels == Some(true) { Role::Either } else { Role::Cells }
    }

    /// Whether the first column labels the rows. It is an error if the column could be either labels or cells.
    pub(super) fn has_row_labels(&self) -> Result<bool, Error> {
        let top = &self.rows[0];
        let doubt = match self.first_column() {
            Role::Cells => return Ok(false),
            Role::Labels => return Ok(true),
            Role::Either if top.is_labelled => {
                "has numbers with a sign or a unit: write plain numbers if it is cells, or use `row_labels(true)`"
            }
            Role::Either => {
                "could number the rows: use `row_labels(true)` if it does, or `row_labels(false)` if it is cells"
            }
        };
        Err(self.head.error(top.first, format!("the column that starts with {} {doubt}", quoted(top.first))))
    }

    /// Whether the first column is cells or labels, judged by the reader's options, the column's name in the
    /// header, and its fields.
    pub(super) fn first_column(&self) -> Role {
        let top = &self.rows[0];
        let width = self.width();
        let is_named_so = |header: LineShape<'_>| {
            let is_r_table =
                header.used + 1 == width && top.first.starts_with('"') && !top.second.starts_with('"');
            let is_named = header.used == width && is_one_of(unquoted(header.first), &INDEX_NAMES);
            kind(header.first) == Kind::Empty || is_r_table || is_named
        };
        let is_amount = |row: &&LineShape<'_>| {
            let number = row.first.trim_matches(|symbol: char| !symbol.is_ascii_digit());
            kind(row.first) == Kind::Other && kind(number) == Kind::Value
        };
        match self.pattern.dialect.reader.row_labels {
            Some(true) => Role::Labels,
            Some(false) => Role::Cells,
            None if width == 1 => Role::Cells,
            None if self.header.is_some_and(is_named_so) => Role::Labels,
            None if !top.is_labelled => self.column_of_numbers(width),
            None if !self.has_text_labels() => Role::Cells,
            None if 2 * self.rows.iter().filter(is_amount).count() < self.rows.len() => Role::Labels,
            None => Role::Either,
        }
    }

    /// Whether the first column is text labels. One word repeated all the way down is not, since it could stand for a hole.
    fn has_text_labels(&self) -> bool {
        let dialect = self.pattern.dialect;
        let first = self.rows[0].first;
        let is_label = |row: &LineShape<'_>| match dialect.kind(row.first) {
            Kind::Name => true,
            // Under a header, an empty field may be a label: a spreadsheet writes a label that spans several rows only in the
            // first.
            Kind::Empty => self.header.is_some(),
            Kind::Other => {
                self.header.is_some()
                    && (!row.first.starts_with('#') || row.first.contains(char::is_lowercase))
            }
            Kind::Value => false,
        };
        let differ = self.rows.iter().any(|row| row.is_labelled && row.first != first);
        let is_alone =
            self.rows.len() == 1 && self.header.is_some_and(|header| header.used > 1) && has_word(first);
        self.rows.iter().all(is_label) && (differ || is_alone)
    }

    /// Whether a first column of numbers is cells or labels, judged by its values and by the header or title above it.
    fn column_of_numbers(&self, width: usize) -> Role {
        let start = counting(self.rows.iter().map(|row| row.first));
        let is_counted = self.rows.len() > 1 && matches!(start, Some(0 | 1));
        let columns = || self.lines(Orientation::Down, 0);
        let is_doubtful = match self.header {
            None => {
                // In a table of two columns, one indented word above the rows may name the second column, which
                // would make the first an index.
                let has_name =
                    self.notes.last().is_some_and(|note| note.used == 1 && note.text.starts_with(' '));
                (width == 2 && has_name && is_counted)
                    || (!self.is_typed() && is_index(&columns(), Orientation::Down))
            }
            // The header is one name short, as R and pandas print it, unless it is a title.
            Some(header) if header.used + 1 == width => {
                let is_series = are_siblings(&[header.first, header.second]);
                // pandas right-aligns names over their columns, so its header is as long as a row. A centred title rarely is.
                let length = |line: &LineShape<'_>| line.text.trim_end().chars().count();
                let is_aligned = header.text.starts_with(' ') && length(&header) == length(&self.rows[0]);
                if is_counted && header.used > 1 && (is_series || is_aligned || header.text.starts_with('"'))
                {
                    return Role::Labels;
                }
                let is_no_title = is_series || header.text.starts_with([' ', '"']) || !self.is_typed();
                let is_unnamed = header.fields == width && self.pattern.dialect.reader.header == Some(true);
                (is_no_title && !is_unnamed) || is_counted || is_index(&columns(), Orientation::Down)
            }
            Some(header) => {
                let names = self.fields(&header);
                let is_odd_name = !are_siblings(&[header.first, header.second]);
                // A first column may be labels if its name is the only one outside a series, as in `block,a,b`.
                let stands_apart = is_odd_name && names.len() > 2 && are_siblings(&names[1..]);
                let counts = is_odd_name && start.is_some() && self.rows.len() > 2;
                let columns = columns();
                stands_apart
                    || ((counts || has_index_shape(&columns, Orientation::Down))
                        && !is_like_the_others(&columns))
            }
        };
        if is_doubtful { Role::Either } else { Role::Cells }
    }
}

/// Whether `names` count from 0 or 1, or are years.
fn is_series(names: &[&str]) -> bool {
    matches!(counting(names.iter().copied()), Some(0 | 1 | 1900..=2100)) || are_years(&floats(names))
}

/// A row or column that counts up from 0 (first entry) or from 1 (second) may be labels if random cells would count
/// so less than once in this many tables. Lower odds refuse more grids for a coincidence, and higher ones miss the
/// labels of more small tables. The odds for 0 are lower, because pandas writes such labels by default.
const ODDS: [f64; 2] = [200.0, 1000.0];

/// A first row or column of at least this many evenly spaced numbers looks like labels, whatever it starts at. A
/// lower limit would refuse more grids for a coincidence.
const LONG: usize = 5;

/// A short row or column that counts up, such as `1,2,3`, looks like labels if the table has at least this many other cells,
/// and all are below its last number.
const MANY_CELLS: usize = 9;

/// Whether a line of a table is a row or a column.
#[derive(Clone, Copy, PartialEq)]
enum Orientation {
    Across,
    Down,
}

/// Whether the first of `lines`, which are a table's rows or its columns as `direction` says, could be labels for the others.
fn is_index(lines: &[Vec<&str>], direction: Orientation) -> bool {
    has_index_shape(lines, direction) && !is_like_the_others(lines)
}

/// Whether the first of `lines`, a table's rows or columns, looks like labels: years, even steps, or a count that
/// chance can't explain.
fn has_index_shape(lines: &[Vec<&str>], direction: Orientation) -> bool {
    let [line, next, ..] = lines else { return false };
    let values = floats(line);
    if are_years(&values) {
        return !floats(next).iter().all(|value| (1800.0..=2200.0).contains(value));
    }
    if line.len() >= LONG {
        return even_step(&values).is_some();
    }
    let Some(start @ (0 | 1)) = counting(line.iter().copied()) else { return false };
    if line.len() < 2 {
        return false;
    }
    let beside: Vec<&str> = lines[1..].concat();
    let greatest = floats(&beside).into_iter().fold(0.0, f64::max);
    let has_fractions = beside.iter().any(|field| field.contains(['.', ',']) && float(field).is_finite());
    let overshoots = beside.len() >= MANY_CELLS && greatest < values[values.len() - 1];
    // A count of two numbers could well be chance. But pandas writes `0,1` above every table of two columns, so that row
    // is judged as if it had three.
    let length = if start == 0 && direction == Orientation::Across { line.len().max(3) } else { line.len() };
    let odds: f64 = std::iter::repeat_n(greatest, length).product();
    has_fractions || overshoots || odds >= ODDS[start as usize]
}

/// Whether the first of `lines`, a table's rows or columns, follows the same pattern as the others, and so is cells
/// and not labels.
fn is_like_the_others(lines: &[Vec<&str>]) -> bool {
    let lines: Vec<Vec<f64>> = lines.iter().map(|line| floats(line)).collect();
    let [line, next, ..] = &lines[..] else { return false };
    if is_pattern(&lines) {
        return true;
    }
    // If the other rows or columns form a pattern without the first, as 1 to 6 do under `0,1,2`, the first does not
    // belong with them.
    if lines.len() > 2 && is_pattern(&lines[1..]) {
        return false;
    }
    let Some(step) = even_step(line) else { return false };
    let is_within = |pair: &[Vec<f64>], most: f64| gaps(&pair[0], &pair[1]).all(|gap| gap.abs() <= most);
    // If all rows or columns step evenly, the first is taken for cells, unless it is years or starts at 0, as labels so often do.
    let all_step_evenly = line[0] > 0.0
        && !are_years(line)
        && line.len().min(lines.len()) > 2
        && lines.iter().all(|line| even_step(line).is_some());
    let is_smooth = lines.windows(2).all(|pair| is_within(pair, step));
    // In smooth data such as heights, a row or column may step evenly by chance. Then the next one has nearly the same values.
    let is_count = line[0] <= 1.0 && step <= 1.0;
    let spread = gaps(line, next).fold(f64::MIN, f64::max) - gaps(line, next).fold(f64::MAX, f64::min);
    let is_slope = !is_count && spread <= 2.0 * step && is_within(&lines[..2], step * line.len() as f64);
    all_step_evenly || is_smooth || is_slope
}

/// Whether `lines` are a Latin square, go in even steps (see `is_ramp`), or count along any path, such as a snake or a spiral.
fn is_pattern(lines: &[Vec<f64>]) -> bool {
    let sorted = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        values
    };
    let first = sorted(lines[0].clone());
    let is_latin = lines[1..].iter().all(|line| sorted(line.clone()) == first);
    is_latin || is_ramp(lines) || even_step(&sorted(lines.concat())).is_some()
}

/// Whether the i-th values of the lines go in even steps, for every i, as in an addition or times table. The values
/// may wrap round, as the last digits of a count do, and some may be holes.
fn is_ramp(lines: &[Vec<f64>]) -> bool {
    let mut bends = Vec::new();
    for three in lines.windows(3) {
        let changes = gaps(&three[0], &three[1]).zip(gaps(&three[1], &three[2]));
        bends.extend(changes.map(|(one, next)| (next - one).abs()).filter(|bend| bend.is_finite()));
    }
    let values = lines.iter().flatten().copied();
    let range = values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min);
    let noise = range * 1e-9;
    let modulus = bends.iter().copied().fold(0.0, f64::max);
    // Values that wrap round, as in 8, 9, 0, are accepted only in rows or columns of three or more. With two it could be chance.
    let wraps = modulus > range && lines[0].len() > 2;
    let is_straight = |bend: f64| bend <= noise || (wraps && modulus - bend <= noise);
    bends.len() >= lines[0].len() && bends.into_iter().all(is_straight)
}

/// The differences between two rows or columns of numbers: `next[i] - line[i]` for each i.
fn gaps(line: &[f64], next: &[f64]) -> impl Iterator<Item = f64> {
    line.iter().zip(next).map(|(one, other)| other - one)
}

/// A field as a float, or NaN if it is no number.
pub(super) fn float(field: &str) -> f64 {
    unquoted(field).replace(',', ".").parse().unwrap_or(f64::NAN)
}

pub(super) fn floats(fields: &[&str]) -> Vec<f64> {
    fields.iter().map(|field| float(field)).collect()
}

/// The first number, if `fields` count up in ones.
fn counting<'a>(fields: impl Iterator<Item = &'a str>) -> Option<u64> {
    let mut values = fields.map(|field| unquoted(field).parse::<u32>().ok().map(u64::from));
    let start = values.next()??;
    values.zip(start + 1..).all(|(value, expected)| value == Some(expected)).then_some(start)
}

/// Whether `values` only rise or only fall, as coordinates do.
pub(super) fn is_axis(values: &[f64]) -> bool {
    values.len() > 1 && (values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b))
}

/// The size of the steps between `values`, if all are the same but for rounding, and not 0.
fn even_step(values: &[f64]) -> Option<f64> {
    let step = values.get(1)? - values[0];
    gaps(values, &values[1..]).all(|gap| (gap / step - 1.0).abs() < 1e-3).then_some(step.abs())
}

/// Whether `values` are whole numbers from 1900 to 2100 that only rise or only fall.
pub(super) fn are_years(values: &[f64]) -> bool {
    is_axis(values) && values.iter().all(|value| (1900.0..=2100.0).contains(value) && value.fract() == 0.0)
}

/// Whether `names` are of one series: `V1` and `V2`, `a` and `b`, `row A` and `row B`.
pub(super) fn are_siblings(names: &[&str]) -> bool {
    /// A name without its last digits, or else without its last character.
    fn stem(name: &str) -> &str {
        let name = unquoted(name);
        let stem = name.trim_end_matches(|symbol: char| symbol.is_ascii_digit());
        if stem.len() < name.len() { stem } else { name.strip_suffix(|_: char| true).unwrap_or(name) }
    }
    names.windows(2).all(|pair| stem(pair[0]) == stem(pair[1]))
}
