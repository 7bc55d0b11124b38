//! The two kinds of map. Behind the public types, a graph's node i is the cell in row 0 and column i, and only this file and
//! [`Neighbourhood`](super::Neighbourhood) tell them apart.

use std::fmt::{self, Debug, Display};
use std::hash::Hash;

use crate::graph::{Node, no_such_node, row};
use crate::{Cell, Error, Graph, Grid};

/// What can be divided: a [`Grid`] or a [`Graph`]. No other type can implement it.
///
/// ```
/// use equipart::{Error, Graph, Search, partition::Map};
///
/// fn is_unique<M: Map>(search: &Search<M>) -> Result<bool, Error> {
///     Ok(search.count_up_to(2)? == 1)
/// }
/// assert!(is_unique(&Search::new(&"156790809".parse()?, 3))?);
/// assert!(is_unique(&Search::on_graph(&Graph::from_edges([1, 1], [(0, 1)])?, 2))?);
/// # Ok::<(), Error>(())
/// ```
pub trait Map: Sealed + Debug + Clone + Eq + Hash + Send + Sync + 'static {
    /// A [`Cell`] of a grid, or the number of a graph's node.
    type Place: IntoPlace<Self> + Debug + Copy + Ord + Hash + Send + Sync + 'static;
    /// The values of a [layer](crate::Search::layer): a [`Grid`], or a `[u32]` with one for each node.
    type Layer: ?Sized;
    /// How a [`Violation`](crate::partition::Violation) names a place: a [`Cell`], or a [`Node`].
    type Named: Named;

    #[doc(hidden)]
    fn place_of(cell: Cell) -> Self::Place;
    #[doc(hidden)]
    fn named(&self, cell: Cell) -> Self::Named;
    #[doc(hidden)]
    fn layer(&self, values: &Self::Layer) -> Result<Grid, Error>;
}

/// What stands for a place of a map: a [`Cell`] or `(row, column)` on a grid, and a `usize` on a graph. References do too.
pub trait IntoPlace<M> {
    #[doc(hidden)]
    fn into_cell(self) -> Cell;
}

pub trait Named: Debug + Display + Clone + Eq + Send + Sync + 'static {
    const IS_NODE: bool;
}

impl Named for Cell {
    const IS_NODE: bool = false;
}

impl Named for Node {
    const IS_NODE: bool = true;
}

pub trait Sealed {
    /// The map's values. Those of a graph are one row.
    fn as_grid(&self) -> &Grid;
    fn as_graph(&self) -> Option<&Graph>;
}

impl Sealed for Grid {
    fn as_grid(&self) -> &Grid {
        self
    }

    fn as_graph(&self) -> Option<&Graph> {
        None
    }
}

impl Map for Grid {
    type Place = Cell;
    type Layer = Self;
    type Named = Cell;

    fn place_of(cell: Cell) -> Cell {
        cell
    }

    fn named(&self, cell: Cell) -> Cell {
        cell
    }

    fn layer(&self, values: &Self) -> Result<Grid, Error> {
        Ok(values.clone())
    }
}

impl<T: Into<Cell>> IntoPlace<Grid> for T {
    fn into_cell(self) -> Cell {
        self.into()
    }
}

impl Sealed for Graph {
    fn as_grid(&self) -> &Grid {
        self.values()
    }

    fn as_graph(&self) -> Option<&Graph> {
        Some(self)
    }
}

impl Map for Graph {
    type Place = usize;
    type Layer = [u32];
    type Named = Node;

    fn place_of(cell: Cell) -> usize {
        cell.col
    }

    fn named(&self, cell: Cell) -> Node {
        self.node(cell.col)
    }

    fn layer(&self, values: &[u32]) -> Result<Grid, Error> {
        self.check_count("value in a layer", values.len())?;
        row(&mut values.iter().copied())
    }
}

impl IntoPlace<Graph> for usize {
    fn into_cell(self) -> Cell {
        Cell::new(0, self)
    }
}

impl IntoPlace<Graph> for &usize {
    fn into_cell(self) -> Cell {
        Cell::new(0, *self)
    }
}

/// A place as a message names it. It follows "at".
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Site {
    Cell(Cell),
    Node(Node),
}

impl Site {
    pub fn new(cell: Cell, graph: Option<&Graph>) -> Self {
        graph.map_or(Self::Cell(cell), |graph| Self::Node(graph.named(cell)))
    }
}

impl Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cell(cell) => Display::fmt(cell, f),
            Self::Node(node) => Display::fmt(node, f),
        }
    }
}

/// Messages are written for grids. These phrases differ on a graph, and each is replaced before those that follow.
const GRAPH_PHRASES: [(&str, &str); 9] = [
    ("the cell at node", "node"),
    ("the cells at node", "node"),
    ("the one at node", "node"),
    (" and at node", " and node"),
    ("walls, holes, edges or ", ""),
    ("walls, holes or other pins cut", "walls or other pins cut"),
    ("the gaps between holes and pins or walls", "the edges around"),
    ("cell", "node"),
    ("grid", "graph"),
];

/// A message about a graph in its own words. Names stand in backticks, and stay as they are.
pub fn in_graph_words(message: &str) -> String {
    let reworded =
        |text: &str| GRAPH_PHRASES.iter().fold(text.to_owned(), |text, &(old, new)| text.replace(old, new));
    let parts = message.split('`').enumerate();
    parts
        .map(|(index, part)| if index % 2 == 0 { reworded(part) } else { part.to_owned() })
        .collect::<Vec<_>>()
        .join("`")
}

/// An error about cells as one about this graph's nodes.
pub fn on_graph(error: Error, graph: &Graph) -> Error {
    let about = |cell: Cell| {
        let message = error.to_string().replace(cell.to_string().as_str(), &graph.named(cell).to_string());
        Error::BadNode { node: cell.col, message: in_graph_words(&message) }
    };
    match error {
        Error::CellOutsideGrid { cell, rule, .. } => {
            no_such_node(&format!("one {rule}"), cell.col, graph.node_count())
        }
        Error::PinToMissingGroup { cell, .. }
        | Error::ConflictingPins { cell, .. }
        | Error::NoBridge { cell } => about(cell),
        Error::StartShape { expected, found } => {
            Error::NodeCount { what: "group in the start", expected: expected.1, found: found.1 }
        }
        Error::LabelCount { expected, found } => Error::NodeCount { what: "label", expected, found },
        error => error,
    }
}
