//! Grids on the command line: their places, their files of pins, links and labels, and their colours.

use std::fmt::Write;
use std::path::Path;
use std::{array, fs, io};

use equipart::grid::Reader;
use equipart::{Balance, Cell, Error, Grid, Partition, Search};

use crate::failure::{Failure, bad_usage, in_file};
use crate::input;
use crate::options::Options;
use crate::source::{Pair, Source};

impl Source for Grid {
    type Map = Self;

    fn search(&mut self, options: &Options) -> Result<Search, Failure> {
        let search = with_neighbours(self, options, |_| true)?;
        if !options.drop_islands {
            return Ok(search);
        }
        let whole = std::mem::replace(self, search.largest_piece());
        with_neighbours(self, options, |cell| self.get(cell) == whole.get(cell))
    }

    fn with_layer(
        &self,
        search: Search,
        name: &str,
        rule: Balance,
        options: &Options,
    ) -> Result<Search, Failure> {
        let values = input::read_grid(name.as_ref(), &options.reader(), io::stdin());
        Ok(search.layer(&values.map_err(|error| in_file(name.as_ref(), error))?, rule))
    }

    fn pair(&self, text: &str) -> Result<Pair<Self>, Failure> {
        numbers(text, "the row and column of two cells, such as 0,4,1,4").map(pair)
    }

    fn pins(&self, options: &Options) -> Result<Vec<(Cell, usize)>, Failure> {
        let typed =
            options.pin.iter().map(|text| numbers(text, "a row, a column and a group, such as 0,4,1"));
        let mut pins = typed.collect::<Result<Vec<_>, _>>()?;
        if let Some(path) = &options.pins {
            pins.extend(read_table(path, ["row", "col", "group"])?);
        }
        Ok(pins.into_iter().map(|[row, col, group]| (Cell::new(row, col), group)).collect())
    }

    fn read_start(&self, path: &Path) -> Result<Partition, Failure> {
        let labels = read_labels(path)?;
        labelled(&labels, &labels).map_err(|error| in_file(path, error))
    }

    fn read_labelling(&self, path: &Path) -> Result<Result<Partition, Error>, Failure> {
        let labels = read_labels(path)?;
        let [own, wanted] = [&labels, self].map(|grid| format!("{}×{}", grid.rows(), grid.cols()));
        if own != wanted {
            return Err(in_file(path, bad_usage(format!("the labels are {own}, but the grid is {wanted}"))));
        }
        Ok(labelled(self, &labels))
    }

    fn renamed(partition: &Partition, names: &[usize]) -> Result<Partition, Error> {
        Partition::from_labels(partition.grid(), partition.labels().map(|label| label.map(|old| names[old])))
    }

    fn printed(&self, partition: &Partition, is_coloured: bool) -> String {
        if is_coloured { coloured(partition) } else { partition.to_string() }
    }

    fn labels(&self, partition: &Partition) -> String {
        let cols = partition.grid().cols();
        let mut text = String::new();
        for (index, label) in partition.labels().enumerate() {
            text += &label.map_or("#".to_owned(), |group| group.to_string());
            text += match (index + 1) % cols {
                // Without a comma, each digit would be read as a cell.
                0 if cols == 1 => ",\n",
                0 => "\n",
                _ => ",",
            };
        }
        text
    }

    fn raster(partition: &Partition) -> Option<String> {
        Some(partition.to_raster())
    }
}

/// A search with the neighbours that the options give. A link or a wall counts only if both its ends are kept.
fn with_neighbours(
    grid: &Grid,
    options: &Options,
    is_kept: impl Fn(Cell) -> bool,
) -> Result<Search, Failure> {
    let pairs = |texts: &[String]| texts.iter().map(|text| grid.pair(text)).collect::<Result<Vec<_>, _>>();
    let mut links = pairs(&options.link)?;
    let mut walls = pairs(&options.wall)?;
    if let Some(path) = &options.links {
        links.extend(read_table(path, ["row", "col", "row", "col"])?.into_iter().map(pair));
    }
    for pairs in [&mut links, &mut walls] {
        pairs.retain(|&(one, other)| is_kept(one) && is_kept(other));
    }
    let search = Search::new(grid, options.k).adjacency(options.adjacency()).links(links).walls(walls);
    Ok(if let Some(wrap) = options.wrap() { search.wrap(wrap) } else { search })
}

fn pair([row, col, other_row, other_col]: [usize; 4]) -> Pair<Grid> {
    (Cell::new(row, col), Cell::new(other_row, other_col))
}

/// Reads `N` whole numbers from an argument. `expected` says in the error what they should be.
fn numbers<const N: usize>(text: &str, expected: &str) -> Result<[usize; N], Failure> {
    let parts: Vec<&str> = text.split([',', ';']).collect();
    let numbers = parts.iter().flat_map(|part| part.split_whitespace()).map(|field| field.parse().ok());
    let has_blank = parts.iter().any(|part| part.trim().is_empty());
    match numbers.collect::<Option<Vec<usize>>>().map(<[usize; N]>::try_from) {
        Some(Ok(numbers)) if !has_blank => Ok(numbers),
        _ => Err(bad_usage(format!("expected {expected}, but got `{text}`"))),
    }
}

/// Reads what `--labels` wrote, as a grid of group numbers. A spreadsheet may have labelled it since.
fn read_labels(path: &Path) -> Result<Grid, Failure> {
    let any = Reader::new().keep_totals(true);
    let unlabelled = any.clone().row_labels(false);
    let bytes = fs::read(path).map_err(|error| in_file(path, error))?;
    read_side_file(&bytes, &[unlabelled.clone().header(false), unlabelled, any])
        .map_err(|error| in_file(path, Failure::SideFile(error)))
}

/// The grid with the groups that `labels` has at the same places. They count from 0 or from 1.
fn labelled(grid: &Grid, labels: &Grid) -> Result<Partition, Error> {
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
fn read_table<const N: usize>(path: &Path, columns: [&str; N]) -> Result<Vec<[usize; N]>, Failure> {
    let unlabelled = Reader::new().keep_totals(true).row_labels(false);
    let bytes = fs::read(path).map_err(|error| in_file(path, error))?;
    let table = match read_side_file(&bytes, &[unlabelled.clone().header(false), unlabelled]) {
        Err(Error::EmptyGrid) => return Ok(Vec::new()),
        table => table.map_err(|error| in_file(path, Failure::SideFile(error)))?,
    };
    let expected = format!("expected `{}` in each line", columns.join(","));
    if table.cols() != N || table.cell_count() != N * table.rows() {
        return Err(in_file(path, bad_usage(format!("{expected}, which is {N} numbers"))));
    }
    if has_other_order(&bytes, &columns) {
        return Err(in_file(path, bad_usage(format!("{expected}, but the header has another order"))));
    }
    Ok((0..table.rows())
        .map(|row| array::from_fn(|col| table.get((row, col)).unwrap_or(0) as usize))
        .collect())
}

/// Reads with the first of `readers` that takes the file. Each should pass over more than the one before. If none
/// does, the error is that of the one which got furthest.
fn read_side_file(bytes: &[u8], readers: &[Reader]) -> Result<Grid, Error> {
    let mut furthest = (0, Error::EmptyGrid);
    for reader in readers {
        match reader.read(bytes) {
            Err(error @ Error::Text { line, .. }) if line > furthest.0 => furthest = (line, error),
            Err(Error::Text { .. }) => {}
            result => return result,
        }
    }
    Err(furthest.1)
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

/// Light backgrounds among a terminal's 256 colours, which differ in more than red against green.
const BACKGROUNDS: [u8; 8] = [214, 117, 228, 175, 79, 252, 105, 173];

/// The partition's text, with each group on a background.
fn coloured(partition: &Partition) -> String {
    let backgrounds = backgrounds(partition);
    let mut labels = partition.labels();
    let mut text = String::new();
    for line in partition.to_string().lines() {
        let mut rest = line;
        for label in labels.by_ref().take(partition.grid().cols()) {
            // A cell is its padding, its word, and the space after it.
            let word = rest.len() - rest.trim_start().len();
            let end = rest[word..].find(' ').map_or(rest.len(), |space| word + space + 1);
            let style = label.map_or("0".to_owned(), |group| format!("30;48;5;{}", backgrounds[group]));
            let _ = write!(text, "\x1b[{style}m{}", &rest[..end]);
            rest = &rest[end..];
        }
        text.push_str(" \x1b[0m\n");
    }
    text.pop();
    text
}

/// For each group, a background that no earlier neighbour has, as long as there is one.
fn backgrounds(partition: &Partition) -> Vec<u8> {
    let mut chosen = Vec::new();
    for (number, group) in partition.groups().enumerate() {
        let sides = group.cells().flat_map(|cell| {
            let row = cell.row;
            let col = cell.col;
            [(row.wrapping_sub(1), col), (row, col.wrapping_sub(1)), (row, col + 1), (row + 1, col)]
        });
        let taken: Vec<u8> =
            sides.filter_map(|cell| chosen.get(partition.group_of(cell)?).copied()).collect();
        let mut choices =
            BACKGROUNDS.into_iter().cycle().skip(number % BACKGROUNDS.len()).take(BACKGROUNDS.len());
        chosen.push(choices.find(|choice| !taken.contains(choice)).unwrap_or(BACKGROUNDS[0]));
    }
    chosen
}
