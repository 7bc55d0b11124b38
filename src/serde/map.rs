//! The lines above a stored grid or partition, for what its text leaves out.
//!
//! Each is a key and its values, with spaces between. A row of cells never begins with a letter, so the two can't be
//! confused. A line is left out where the default holds, so a plain grid is stored as its text alone.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::str::FromStr;
use std::sync::Arc;

use crate::graph::{Edge, Edges};
use crate::grid::Source;
use crate::partition::graph::{BorderCosts, Neighbourhood, Topology};
use crate::runtime::Meter;
use crate::text::{error_at, quoted};
use crate::{Adjacency, Cell, Error, Grid, Partition, Wrap};

const ADJACENCIES: [(Adjacency, &str); 6] = [
    (Adjacency::Eight, "eight"),
    (Adjacency::HexOddRows, "hex-odd-rows"),
    (Adjacency::HexEvenRows, "hex-even-rows"),
    (Adjacency::HexOddColumns, "hex-odd-columns"),
    (Adjacency::HexEvenColumns, "hex-even-columns"),
    (Adjacency::HexAxial, "hex-axial"),
];

const WRAPS: [(Wrap, &str); 3] =
    [(Wrap::Horizontal, "horizontal"), (Wrap::Vertical, "vertical"), (Wrap::Both, "both")];

/// The keys of an ESRI raster that say where it lies.
const PLACE_KEYS: [&str; 7] = ["xllcorner", "xllcenter", "yllcorner", "yllcenter", "cellsize", "dx", "dy"];

pub fn source_lines(grid: &Grid) -> String {
    let Source { decimals, is_rounded, georeference } = grid.source();
    let scale = match (decimals, is_rounded) {
        (0, false) => String::new(),
        (_, false) => format!("decimals {decimals}\n"),
        (_, true) => format!("decimals {decimals} rounded\n"),
    };
    scale + georeference.as_deref().unwrap_or_default()
}

pub fn neighbour_lines(partition: &Partition) -> String {
    let Topology { adjacency, wrap, links, walls, .. } = partition.neighbourhood().topology(partition.grid());
    let mut lines = String::new();
    // Writing to a string can't fail.
    if let Some((_, name)) = ADJACENCIES.iter().find(|entry| entry.0 == adjacency) {
        let _ = writeln!(lines, "adjacency {name}");
    }
    if let Some((_, name)) = WRAPS.iter().find(|entry| Some(entry.0) == wrap) {
        let _ = writeln!(lines, "wrap {name}");
    }
    for (key, pairs) in [("link", links), ("wall", walls)] {
        for (one, other) in pairs {
            let _ = writeln!(lines, "{key} {} {} {} {}", one.row, one.col, other.row, other.col);
        }
    }
    for Edge { ends, weight } in partition.neighbourhood().borders().into_iter().flat_map(Edges::iter) {
        let [one, other] = ends.map(|end| Cell::at_index(end as usize, partition.grid().cols()));
        if weight != 1 {
            let _ = writeln!(lines, "cost {} {} {} {} {weight}", one.row, one.col, other.row, other.col);
        }
    }
    lines
}

pub fn read_grid(text: &str) -> Result<Grid, Error> {
    let mut source = Source::default();
    let grid: Grid = read(text, |key, values| read_source(&mut source, key, values))?;
    Ok(grid.with_source(source))
}

pub fn read_partition(text: &str) -> Result<Partition, Error> {
    let mut source = Source::default();
    let mut topology = Topology::default();
    let meter = &Meter::default();
    let mut costs = BTreeMap::new();
    let partition: Partition = read(text, |key, values| {
        read_source(&mut source, key, values)
            .or_else(|| read_topology(&mut topology, &mut costs, key, values))
    })?;
    if !costs.is_empty() {
        let cost = move |one, other| costs.get(&(one, other)).copied().unwrap_or(1);
        topology.border_costs = Some(BorderCosts(Arc::new(cost)));
    }
    let grid = partition.grid().clone().with_source(source);
    topology.check(&grid, meter)?;
    let neighbourhood = Neighbourhood::unmetered(&topology, &grid);
    Ok(partition.on(&grid).with_neighbourhood(neighbourhood))
}

/// Gives each line of the preamble to `take`, which returns `None` for a bad one, and parses the rest.
fn read<T: FromStr<Err = Error>>(
    text: &str,
    mut take: impl FnMut(&str, &[&str]) -> Option<()>,
) -> Result<T, Error> {
    let mut rest = text;
    let mut lines = 0;
    while let Some((line, below)) = rest.split_once('\n').filter(|_| rest.starts_with(char::is_alphabetic)) {
        let words: Vec<&str> = line.split_whitespace().collect();
        take(words[0], &words[1..])
            .ok_or_else(|| error_at(text, line, format!("{} is no line of a stored map", quoted(line))))?;
        rest = below;
        lines += 1;
    }
    rest.parse().map_err(|error| match error {
        Error::Text { line, column, message } => Error::Text { line: line + lines, column, message },
        error => error,
    })
}

fn read_source(source: &mut Source, key: &str, values: &[&str]) -> Option<()> {
    match (key, values) {
        ("decimals", [decimals] | [decimals, "rounded"]) => {
            source.decimals = decimals.parse().ok()?;
            source.is_rounded = values.len() == 2;
        }
        (_, [number]) if PLACE_KEYS.contains(&key) && number.parse().is_ok_and(f64::is_finite) => {
            writeln!(source.georeference.get_or_insert_default(), "{key} {number}").ok()?;
        }
        _ => return None,
    }
    Some(())
}

fn read_topology(
    topology: &mut Topology,
    costs: &mut BTreeMap<(Cell, Cell), u32>,
    key: &str,
    values: &[&str],
) -> Option<()> {
    let cell = |row: &str, col: &str| Some(Cell::new(row.parse().ok()?, col.parse().ok()?));
    match (key, values) {
        ("adjacency", &[name]) => topology.adjacency = ADJACENCIES.iter().find(|entry| entry.1 == name)?.0,
        ("wrap", &[name]) => topology.wrap = Some(WRAPS.iter().find(|entry| entry.1 == name)?.0),
        ("cost", [row, col, other_row, other_col, cost]) => {
            costs.insert((cell(row, col)?, cell(other_row, other_col)?), cost.parse().ok()?);
        }
        ("link" | "wall", [row, col, other_row, other_col]) => {
            let pairs = if key == "link" { &mut topology.links } else { &mut topology.walls };
            pairs.push((cell(row, col)?, cell(other_row, other_col)?));
        }
        _ => return None,
    }
    Some(())
}
