//! Grids on the command line.

use std::io;
use std::path::Path;

use equipart::{Balance, Cell, Error, Grid, Partition, Search};

use crate::colour::coloured;
use crate::input::{self, bad_usage, in_file};
use crate::options::Options;
use crate::source::{Pair, Source};

impl Source for Grid {
    type Map = Self;

    fn search(&mut self, options: &Options) -> Result<Search, Error> {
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
    ) -> Result<Search, Error> {
        let values = input::read_grid(name.as_ref(), &options.reader(), io::stdin());
        Ok(search.layer(&values.map_err(|error| in_file(name.as_ref(), error))?, rule))
    }

    fn pair(&self, text: &str) -> Result<Pair<Self>, Error> {
        numbers(text, "the row and column of two cells, such as 0,4,1,4").map(pair)
    }

    fn pins(&self, options: &Options) -> Result<Vec<(Cell, usize)>, Error> {
        let typed =
            options.pin.iter().map(|text| numbers(text, "a row, a column and a group, such as 0,4,1"));
        let mut pins = typed.collect::<Result<Vec<_>, _>>()?;
        if let Some(path) = &options.pins {
            pins.extend(input::read_table(path, ["row", "col", "group"])?);
        }
        Ok(pins.into_iter().map(|[row, col, group]| (Cell::new(row, col), group)).collect())
    }

    fn read_start(&self, path: &Path) -> Result<Partition, Error> {
        let labels = input::read_labels(path)?;
        input::labelled(&labels, &labels).map_err(|error| in_file(path, error))
    }

    fn read_labelling(&self, path: &Path) -> Result<Result<Partition, Error>, Error> {
        let labels = input::read_labels(path)?;
        let [own, wanted] = [&labels, self].map(|grid| format!("{}×{}", grid.rows(), grid.cols()));
        if own != wanted {
            return Err(in_file(path, format!("the labels are {own}, but the grid is {wanted}")));
        }
        Ok(input::labelled(self, &labels))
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

/// Links and walls count if both their ends are kept.
fn with_neighbours(grid: &Grid, options: &Options, is_kept: impl Fn(Cell) -> bool) -> Result<Search, Error> {
    let pairs = |texts: &[String]| texts.iter().map(|text| grid.pair(text)).collect::<Result<Vec<_>, _>>();
    let mut links = pairs(&options.link)?;
    let mut walls = pairs(&options.wall)?;
    if let Some(path) = &options.links {
        links.extend(input::read_table(path, ["row", "col", "row", "col"])?.into_iter().map(pair));
    }
    for pairs in [&mut links, &mut walls] {
        pairs.retain(|&(one, other)| is_kept(one) && is_kept(other));
    }
    let search = Search::new(grid, options.k).adjacency(options.adjacency()).links(links).walls(walls);
    Ok(options.wrap().into_iter().fold(search, Search::wrap))
}

fn pair([row, col, other_row, other_col]: [usize; 4]) -> Pair<Grid> {
    (Cell::new(row, col), Cell::new(other_row, other_col))
}

fn numbers<const N: usize>(text: &str, expected: &str) -> Result<[usize; N], Error> {
    let parts: Vec<&str> = text.split([',', ';']).collect();
    let numbers = parts.iter().flat_map(|part| part.split_whitespace()).map(|field| field.parse().ok());
    let has_blank = parts.iter().any(|part| part.trim().is_empty());
    let numbers = numbers.collect::<Option<Vec<usize>>>().filter(|_| !has_blank);
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or_else(|| bad_usage(format!("expected {expected}, but got `{text}`")))
}
