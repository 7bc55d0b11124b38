//! The `serde` feature.
//!
//! Each type that has a text is stored as that text, in every format. Every later release has to read those texts anyway, and
//! their parsers check them. A grid or a partition may have a *preamble* above its text, for what the text leaves out:
//!
//! ```text
//! decimals 2
//! wrap horizontal
//! 1a 2b 2b 3a
//! ```
//!
//! Each line of a preamble is a key and its values. A row of cells never begins with a letter, so the two can't be confused. A
//! line is left out where the default holds.
//!
//! A graph and its partitions have no text, and are stored as structs. Every field of those is always written, because some
//! formats can't tell that one is missing.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::marker::PhantomData;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::graph::{Edge, Edges, Names};
use crate::grid::Source;
use crate::partition::graph::{Closure, GivenPlace, Map, Neighbourhood, Place, Topology};
use crate::runtime::Meter;
use crate::text::{error_at, quoted};
use crate::tictactoe::Board;
use crate::{Adjacency, Balance, Cell, Count, Error, Graph, Grid, Partition, Wrap};

/// A type that is stored as its text.
trait Stored: fmt::Display + FromStr<Err = Error> {
    /// The words after "expected" in the error for a stored value that is not a string.
    const EXPECTED: &str;

    /// The lines stored above the value's `Display` text, for what that text leaves out, such as `decimals 2` or
    /// `wrap horizontal`.
    fn preamble(&self) -> String {
        String::new()
    }

    fn read(text: &str) -> Result<Self, Error> {
        text.parse()
    }

    /// Why this value may be neither written nor read, if there is a reason.
    fn flaw(&self) -> Option<String> {
        None
    }
}

impl Stored for Grid {
    const EXPECTED: &str = "a grid as a string, such as \"1 2 / 3 4\"";

    fn preamble(&self) -> String {
        source_lines(self)
    }

    fn read(text: &str) -> Result<Self, Error> {
        read_grid(text)
    }
}

impl Stored for Partition {
    const EXPECTED: &str = "a partition as a string, such as \"1a 2b / 3a 2b\"";

    fn preamble(&self) -> String {
        source_lines(self.grid()) + &neighbour_lines(self)
    }

    fn read(text: &str) -> Result<Self, Error> {
        read_partition(text)
    }
}

impl Stored for Board {
    const EXPECTED: &str = "a board as a string, such as \"O.X/.O./..X\"";
}

impl Stored for Count {
    const EXPECTED: &str = "a count as a string, such as \"1260\"";
}

impl Stored for Balance {
    const EXPECTED: &str = "a rule as a string, such as \"equal+-2%\"";

    // An invalid rule is refused, because its text might not parse back to the same rule.
    fn flaw(&self) -> Option<String> {
        Some(format!("the rule {} makes no sense: {}", quoted(&self.to_string()), self.nonsense()?))
    }
}

struct TextVisitor<T>(PhantomData<T>);

impl<T: Stored> de::Visitor<'_> for TextVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::EXPECTED)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        let value = T::read(text).map_err(E::custom)?;
        value.flaw().map_or(Ok(value), |flaw| Err(E::custom(flaw)))
    }
}

macro_rules! store_as_text {
    ($($kind:ty),*) => {$(
        impl Serialize for $kind {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match self.flaw() {
                    Some(flaw) => Err(ser::Error::custom(flaw)),
                    None => serializer.collect_str(&format_args!("{}{self}", self.preamble())),
                }
            }
        }

        impl<'de> Deserialize<'de> for $kind {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                // Some formats serve `deserialize_str` from a small buffer, which a grid outgrows.
                deserializer.deserialize_string(TextVisitor(PhantomData))
            }
        }
    )*};
}

store_as_text!(Grid, Partition, Balance, Board, Count);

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

fn source_lines(grid: &Grid) -> String {
    let Source { decimals, is_rounded, georeference } = grid.source();
    let scale = match (decimals, is_rounded) {
        (0, false) => String::new(),
        (_, false) => format!("decimals {decimals}\n"),
        (_, true) => format!("decimals {decimals} rounded\n"),
    };
    scale + georeference.as_deref().unwrap_or_default()
}

fn neighbour_lines(partition: &Partition) -> String {
    let Topology { adjacency, wrap, links, walls, .. } =
        partition.neighbourhood().topology(|place| partition.grid().public_place(place));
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

fn read_grid(text: &str) -> Result<Grid, Error> {
    let mut source = Source::default();
    let grid: Grid = read(text, |key, values| read_source(&mut source, key, values))?;
    Ok(grid.with_source(source))
}

fn read_partition(text: &str) -> Result<Partition, Error> {
    let mut source = Source::default();
    let mut topology = Topology::default();
    let mut costs = BTreeMap::new();
    let partition: Partition = read(text, |key, values| {
        read_source(&mut source, key, values)
            .or_else(|| read_topology(&mut topology, &mut costs, key, values))
    })?;
    if !costs.is_empty() {
        let cost = move |one, other| costs.get(&(one, other)).copied().unwrap_or(1);
        topology.border_costs = Some(Closure(Arc::new(cost)));
    }
    let grid = partition.grid().clone().with_source(source);
    with_neighbours(&partition, &grid, &topology)
}

/// A copy of `partition` on `map`, with the neighbours that `topology` gives. `map` must have the same places as the partition's
/// map.
fn with_neighbours<M: Map>(
    partition: &Partition<M>,
    map: &M,
    topology: &Topology,
) -> Result<Partition<M>, Error> {
    let map = &map.to_any();
    topology.check(map, &Meter::default())?;
    Ok(Partition::new(&Arc::new(Neighbourhood::unmetered(map, topology)), partition.labelling().clone()))
}

/// Gives each leading line of settings, such as `decimals 2`, to `take`, which returns `None` for a bad one. Then
/// parses the rest as a `T`.
fn read<T: FromStr<Err = Error>>(
    text: &str,
    mut take: impl FnMut(&str, &[&str]) -> Option<()>,
) -> Result<T, Error> {
    let mut rest = text;
    let mut lines = 0;
    while rest.starts_with(char::is_alphabetic)
        && let Some((line, below)) = rest.split_once('\n')
    {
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
            pairs.push((GivenPlace::Cell(cell(row, col)?), GivenPlace::Cell(cell(other_row, other_col)?)));
        }
        _ => return None,
    }
    Some(())
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Graph", deny_unknown_fields)]
struct StoredGraph {
    values: Vec<u32>,
    edges: Vec<(usize, usize, u32)>,
    names: Option<Vec<Box<str>>>,
    /// The number that names the first node, 0 or 1, if the nodes have no names of their own.
    first_number: u32,
    positions: Option<Vec<[f64; 2]>>,
    decimals: u32,
    rounded: bool,
    weight_decimals: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Partition", deny_unknown_fields)]
struct StoredPartition {
    graph: Graph,
    links: Vec<(usize, usize)>,
    walls: Vec<(usize, usize)>,
    groups: Vec<usize>,
}

impl StoredGraph {
    fn of(graph: &Graph) -> Self {
        let (names, first_number) = match graph.names() {
            Names::Counted(first) => (None, *first as u32),
            Names::Listed(table) => (Some((0..table.len()).map(|node| table.name(node).into()).collect()), 0),
        };
        let source = graph.values().source();
        Self {
            values: graph.values().numbers().to_vec(),
            edges: graph.edges().collect(),
            names,
            first_number,
            positions: graph.positions().map(<[_]>::to_vec),
            decimals: source.decimals,
            rounded: source.is_rounded,
            weight_decimals: graph.weight_decimals(),
        }
    }

    fn checked(self) -> Result<Graph, Error> {
        let source = Source { decimals: self.decimals, is_rounded: self.rounded, georeference: None };
        let mut graph = Graph::from_weighted_edges(self.values, self.edges)?
            .with_scales(source, self.weight_decimals)
            .counted_from(self.first_number.min(1) as usize);
        if let Some(names) = self.names {
            graph = graph.with_names(names)?;
        }
        match self.positions {
            Some(positions) => graph.with_positions(positions),
            None => Ok(graph),
        }
    }
}

impl StoredPartition {
    fn of(partition: &Partition<Graph>) -> Self {
        let Topology { links, walls, .. } = partition.neighbourhood().topology(Place::index);
        Self { graph: partition.graph().clone(), links, walls, groups: partition.labels().collect() }
    }

    fn checked(self) -> Result<Partition<Graph>, Error> {
        let Self { graph, links, walls, groups } = self;
        let given = |(one, other)| (GivenPlace::Node(one), GivenPlace::Node(other));
        let [links, walls] = [links, walls].map(|pairs| pairs.into_iter().map(given).collect());
        let topology = Topology { links, walls, ..Topology::default() };
        with_neighbours(&Partition::from_node_labels(&graph, groups)?, &graph, &topology)
    }
}

macro_rules! store_as {
    ($kind:ty, $stored:ty) => {
        impl Serialize for $kind {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$stored>::of(self).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $kind {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$stored>::deserialize(deserializer)?.checked().map_err(de::Error::custom)
            }
        }
    };
}

store_as!(Graph, StoredGraph);
store_as!(Partition<Graph>, StoredPartition);
