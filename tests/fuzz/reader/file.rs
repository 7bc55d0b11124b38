//! Random grids, written as people and programs write them.

use std::collections::BTreeSet;

use equipart::grid::{Blanks, Reader};
use equipart::{Error, Grid};

use crate::common::generate::Random;

#[derive(Debug)]
pub struct File {
    pub text: String,
    pub encoding: Encoding,
    reader: Reader,
    pub grid: Grid,
    /// Whether the reader may refuse it. It must still not give another grid.
    pub may_be_ambiguous: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Encoding {
    Utf8,
    MarkedUtf8,
    LittleUtf16,
    BigUtf16,
    Windows1252,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Table(&'static str),
    List,
    Raster,
    Map,
}

/// How a value is spelled.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Whole,
    PointZero,
    Scientific,
    Hundredths,
}

impl File {
    pub fn sound(random: &mut Random) -> Self {
        Self::new(random, false)
    }

    pub fn with_typo(random: &mut Random) -> Self {
        Self::new(random, true)
    }

    pub fn read(&self) -> Result<Grid, Error> {
        self.reader.read(&encoded(&self.text, self.encoding)[..])
    }

    fn new(random: &mut Random, has_typo: bool) -> Self {
        use {Encoding::*, Format::*, Style::*};

        let format = random.pick(&[Table(","), Table(";"), Table("\t"), Table(" "), Table(", "), List]);
        let format = if random.one_in(8) { random.pick(&[Raster, Map]) } else { format };
        let style = if format == Map {
            Whole
        } else {
            random.pick(&[Whole, Whole, PointZero, Scientific, Hundredths])
        };
        let [rows, cols] = [(); 2].map(|()| random.pick(&[1, 2, 2, 3, 3, 4, 5, 12]));
        let top = if format == Map { 0 } else { random.pick(&[2, 9, 9, 300, 100_000, u32::MAX]) };
        let holes = random.pick(&[3, 8, 1000, 1000]);
        let value = |_| (!random.one_in(holes)).then(|| random.up_to(top.into()) as u32);
        let grid = Grid::from_fn(rows, cols, value).unwrap();

        let hole = match format {
            Table(" ") => random.pick(&["#", "NA", "nan"]),
            Table(_) if blanks_mislead(&grid) => random.pick(&["#", "NA"]),
            Table(_) => random.pick(&["#", "#", "NA", ""]),
            List => random.pick(&["None", "null", "nan"]),
            Raster => "-9999",
            Map => random.pick(&["@", "T"]),
        };
        let mark = if format == Table(";") { "," } else { "." };
        let spell = |row, col| match grid.get((row, col)) {
            None => hole.to_owned(),
            Some(_) if format == Map => ".".to_owned(),
            Some(value) => spelled(value, style).replace('.', mark),
        };
        let mut cells: Vec<Vec<_>> =
            (0..rows).map(|row| (0..cols).map(|col| spell(row, col)).collect()).collect();
        if has_typo {
            let cell = &mut cells[random.below(rows)][random.below(cols)];
            *cell = mistyped(random, cell);
        }
        let lines = match format {
            Table(separator) => table(random, cells, separator),
            List => list(random, &cells),
            Raster => raster(&cells),
            Map => map(&cells),
        };
        let end = random.pick(&["\n", "\n", "\r\n", "\r"]);
        let mut reader = Reader::new();
        if style == Hundredths {
            reader = reader.decimals(2);
        }
        if !matches!(hole, "#" | "-9999") {
            reader = reader.blanks(Blanks::Holes);
        }
        // A title with a word for each column could be the header, and the header then a row of words.
        let has_two_headers = format == Table(" ")
            && lines[0] == "Sales by block"
            && (2..=3).contains(&cols)
            && lines.iter().filter(|line| !line.is_empty()).count() > rows + 1;
        let has_other_meaning =
            rows == 1 || cols == 1 || counts_up(&grid) || has_sums(&grid) || has_places(&grid);
        Self {
            text: lines.join(end) + &end.repeat(random.below(3)),
            encoding: random.pick(&[Utf8, Utf8, MarkedUtf8, LittleUtf16, BigUtf16, Windows1252]),
            reader,
            may_be_ambiguous: matches!(format, Table(_)) && (has_other_meaning || has_two_headers),
            grid,
        }
    }
}

/// Whether empty fields for the holes would be padding, or would make the first row a sound header.
fn blanks_mislead(grid: &Grid) -> bool {
    let in_row = |row| grid.cells().filter(|cell| cell.row == row).count();
    let in_col = |col| grid.cells().filter(|cell| cell.col == col).count();
    [in_row(grid.rows() - 1), in_col(0), in_col(grid.cols() - 1)].contains(&0)
        || in_row(0) < 2
        || grid.get((0, 0)).is_none() && (counts_up(grid) || has_axes(grid))
}

/// Whether the first row and column could be taken for coordinates.
fn has_axes(grid: &Grid) -> bool {
    let is_axis = |line: Vec<u32>| line.is_sorted_by(|a, b| a < b) || line.is_sorted_by(|a, b| a > b);
    is_axis((1..grid.cols()).filter_map(|col| grid.get((0, col))).collect())
        && is_axis((1..grid.rows()).filter_map(|row| grid.get((row, 0))).collect())
}

/// Whether the first row or column could be taken for numbered labels.
fn counts_up(grid: &Grid) -> bool {
    let is_series = |line: Vec<u32>| {
        let steps: BTreeSet<_> =
            line.windows(2).map(|pair| i64::from(pair[1]) - i64::from(pair[0])).collect();
        let are_years = line.len() > 1 && line.iter().all(|value| (1900..=2100).contains(value));
        are_years || (steps.len() == 1 && (steps.contains(&1) || (line.len() > 4 && !steps.contains(&0))))
    };
    (0..2).any(|skipped| {
        is_series((skipped..grid.cols()).filter_map(|col| grid.get((0, col))).collect())
            || is_series((skipped..grid.rows()).filter_map(|row| grid.get((row, 0))).collect())
    })
}

/// Whether a row or column is the sum of those before it, or the first is the sum of some after it.
fn has_sums(grid: &Grid) -> bool {
    let value = |row, col| u64::from(grid.get((row, col)).unwrap_or(0));
    let is_near = |total: u64, sum: u64| total.abs_diff(sum) <= total / 200;
    let adds_up = |count: usize, length: usize, value: &dyn Fn(usize, usize) -> u64| {
        let sums = |total, terms: std::ops::Range<usize>| {
            (0..length).all(|at| is_near(value(total, at), terms.clone().map(|line| value(line, at)).sum()))
        };
        (2..count).any(|line| sums(line, 0..line) || sums(0, 1..line + 1))
    };
    adds_up(grid.rows(), grid.cols(), &value)
        || adds_up(grid.cols(), grid.rows(), &|col, row| value(row, col))
}

/// Whether there are three columns, of which the first two never repeat a pair but repeat their values.
fn has_places(grid: &Grid) -> bool {
    let distinct = |cols: &[usize]| {
        let key = |row| cols.iter().map(|&col| grid.get((row, col))).collect::<Vec<_>>();
        (0..grid.rows()).map(key).collect::<BTreeSet<_>>().len()
    };
    grid.cols() == 3 && distinct(&[0, 1]) == grid.rows() && distinct(&[0]).max(distinct(&[1])) < grid.rows()
}

fn spelled(value: u32, style: Style) -> String {
    match style {
        Style::Whole => value.to_string(),
        Style::PointZero => format!("{value}.0"),
        Style::Scientific => format!("{:.18e}", f64::from(value)).replace('e', "e+0"),
        Style::Hundredths => format!("{}.{:02}", value / 100, value % 100),
    }
}

/// One stray key, beside a character of the cell or in its place.
fn mistyped(random: &mut Random, cell: &str) -> String {
    // A damaged `NA` is a word, and so as good a name as any.
    let cell = if cell.starts_with(char::is_alphabetic) { "#" } else { cell };
    let at = random.below(cell.len() + 1);
    let after = cell.len().min(at + random.below(2));
    format!("{}{}{}", &cell[..at], random.pick(&["q", "x", "I", "?", "$", "*", "é"]), &cell[after..])
}

fn table(random: &mut Random, mut cells: Vec<Vec<String>>, separator: &str) -> Vec<String> {
    let cols = cells[0].len();
    // Above a single column, a quoted `x` or `X1` is a header that R writes, and no typo.
    if random.one_in(8) && separator != " " && cols > 1 {
        for cell in cells.iter_mut().flatten() {
            *cell = format!("\"{cell}\"");
        }
    }
    let words =
        |index: usize| ["north", "south", "café", "east"][index % 4].to_owned() + &"s".repeat(index / 4);
    let mut label =
        |corner: Option<&str>, column: &dyn Fn(usize) -> String, row: Option<&dyn Fn(usize) -> String>| {
            if let Some(name) = row {
                for (index, row) in cells.iter_mut().enumerate() {
                    row.insert(0, name(index));
                }
            }
            cells.insert(0, corner.map(str::to_owned).into_iter().chain((0..cols).map(column)).collect());
        };
    match random.below(9) {
        0 => label(None, &words, None),
        1 => label(Some("block"), &words, Some(&|row| format!("R{row}"))),
        // R's `write.csv` and `write.table`.
        2 => label(
            (separator != " ").then_some("\"\""),
            &|col| format!("\"V{}\"", col + 1),
            Some(&|row| format!("\"{}\"", row + 1)),
        ),
        // pandas.
        3 if separator != " " => label(Some(""), &|col| col.to_string(), Some(&|row| row.to_string())),
        4 if separator != " " => label(Some(""), &words, Some(&words)),
        _ => {}
    }
    let is_column = cells[0].len() == 1;
    // Without a separator, each character of a column would be a cell.
    let end = match separator {
        " " | "\t" if is_column => ",",
        _ if is_column || random.one_in(8) => separator,
        _ => "",
    };
    let mut lines: Vec<_> = cells.iter().map(|row| row.join(separator) + end).collect();
    if random.one_in(8) {
        lines.insert(random.below(lines.len() + 1), String::new());
    }
    if random.one_in(5) {
        lines.insert(0, random.pick(&["Sales by block", "Población", "# saved by numpy"]).to_owned());
    }
    lines
}

fn list(random: &mut Random, cells: &[Vec<String>]) -> Vec<String> {
    let (comma, gap) = random.pick(&[(",", ""), (",", " "), ("", " ")]);
    let rows: Vec<_> = cells.iter().map(|row| format!("[{}]", row.join(&format!("{comma}{gap}")))).collect();
    let text = format!("[{}]", rows.join(&format!("{comma}{}", random.pick(&[gap, "\n "]))));
    text.lines().map(str::to_owned).collect()
}

fn raster(cells: &[Vec<String>]) -> Vec<String> {
    let rows = cells.len();
    let cols = cells[0].len();
    let header =
        format!("ncols {cols}\nnrows  {rows}\nxllcorner -3.5\nyllcorner 0\ncellsize 50\nNODATA_value -9999");
    header.lines().map(str::to_owned).chain(cells.iter().map(|row| row.join(" "))).collect()
}

fn map(cells: &[Vec<String>]) -> Vec<String> {
    let header = format!("type octile\nheight {}\nwidth {}\nmap", cells.len(), cells[0].len());
    header.lines().map(str::to_owned).chain(cells.iter().map(|row| row.concat())).collect()
}

pub fn encoded(text: &str, encoding: Encoding) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match encoding {
        Encoding::Utf8 => text.into(),
        Encoding::MarkedUtf8 => marked.into(),
        Encoding::LittleUtf16 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Encoding::BigUtf16 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        // The files hold only characters whose bytes there are their code points.
        Encoding::Windows1252 => text.chars().map(|symbol| symbol as u8).collect(),
    }
}
