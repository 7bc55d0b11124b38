//! The two kinds of map, and how their places are named.
//!
//! Users name a place by its [`Cell`] or by the number of its node. Inside the crate it is always a [`Place`]. It comes
//! in through [`IntoPlace`] and [`AnyMap::checked_place`], and goes out through the hidden methods of [`Map`].

use std::fmt::{self, Debug, Display};
use std::hash::Hash;
use std::sync::Arc;

use super::Place;
use crate::graph::Node;
use crate::grid::Values;
use crate::{Cell, Error, Graph, Grid};

/// The label of a hole, in a table that gives the group of each place.
pub const HOLE: u32 = u32::MAX;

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
    /// The group of a place, as [`labels`](crate::Partition::labels) gives it: a `usize` on a graph, and on a grid an
    /// `Option<usize>` that is `None` at a hole.
    type Label: Into<Option<usize>> + Debug + Copy + Ord + Hash + Send + Sync + 'static;
    /// The values of a [layer](crate::Search::layer): a [`Grid`], or a `[u32]` with one for each node.
    type Layer: ?Sized;
    /// How a [`Violation`](crate::partition::Violation) names a place: a [`Cell`], or a [`Node`].
    type Named: Named;

    #[doc(hidden)]
    fn public_place(&self, place: Place) -> Self::Place;
    #[doc(hidden)]
    fn public_label(label: u32) -> Self::Label;
    #[doc(hidden)]
    fn named(&self, place: Place) -> Self::Named;
    /// The values of the layer with this number, with holes just where the map has them.
    #[doc(hidden)]
    fn checked_layer(&self, layer: usize, values: &Self::Layer) -> Result<Values, Error>;
    /// Requires the map of a partition given to `start_from` to have the same shape, or number of nodes, as this one.
    #[doc(hidden)]
    fn check_start(&self, start: &Self) -> Result<(), Error>;
}

/// What stands for a place of a map: a [`Cell`] or `(row, column)` on a grid, and a `usize` on a graph. References do too.
pub trait IntoPlace<M> {
    #[doc(hidden)]
    fn into_given(self) -> GivenPlace;
}

/// Keeps other crates from implementing [`Map`], and converts to and from [`AnyMap`].
pub trait Sealed {
    fn to_any(&self) -> AnyMap;
    /// Panics if `map` is of the other kind.
    fn from_any(map: &AnyMap) -> &Self;
}

impl Map for Grid {
    type Place = Cell;
    type Label = Option<usize>;
    type Layer = Self;
    type Named = Cell;

    #[inline]
    fn public_place(&self, place: Place) -> Cell {
        Cell::at_index(place.index(), self.cols())
    }

    #[inline]
    fn public_label(label: u32) -> Option<usize> {
        (label != HOLE).then_some(label as usize)
    }

    fn named(&self, place: Place) -> Cell {
        self.public_place(place)
    }

    fn checked_layer(&self, layer: usize, values: &Self) -> Result<Values, Error> {
        if self.shape() != values.shape() {
            return Err(Error::LayerShape { layer, expected: self.shape(), found: values.shape() });
        }
        if let Some(cell) = self.cells().find(|&cell| values.get(cell).is_none()) {
            return Err(Error::LayerHole { layer, cell });
        }
        let masked = Self::from_fn(self.rows(), self.cols(), |cell| self.get(cell).and(values.get(cell)))?;
        Ok(masked.with_source(values.source().clone()).values().clone())
    }

    fn check_start(&self, start: &Self) -> Result<(), Error> {
        if self.shape() != start.shape() {
            return Err(Error::StartShape { expected: self.shape(), found: start.shape() });
        }
        Ok(())
    }
}

impl Sealed for Grid {
    fn to_any(&self) -> AnyMap {
        AnyMap::Grid(self.clone())
    }

    #[inline]
    fn from_any(map: &AnyMap) -> &Self {
        let AnyMap::Grid(grid) = map else { unreachable!("a result has the kind of map of its search") };
        grid
    }
}

impl<T: Into<Cell>> IntoPlace<Grid> for T {
    #[doc(hidden)]
    fn into_given(self) -> GivenPlace {
        GivenPlace::Cell(self.into())
    }
}

impl Map for Graph {
    type Place = usize;
    type Label = usize;
    type Layer = [u32];
    type Named = Node;

    #[inline]
    fn public_place(&self, place: Place) -> usize {
        place.index()
    }

    #[inline]
    fn public_label(label: u32) -> usize {
        label as usize
    }

    fn named(&self, place: Place) -> Node {
        self.node(place.index())
    }

    fn checked_layer(&self, _layer: usize, values: &[u32]) -> Result<Values, Error> {
        self.check_count("value in a layer", values.len())?;
        Ok(Values::without_holes(values.to_vec()))
    }

    fn check_start(&self, start: &Self) -> Result<(), Error> {
        self.check_count("group in the start", start.node_count())
    }
}

impl Sealed for Graph {
    fn to_any(&self) -> AnyMap {
        AnyMap::Graph(self.clone())
    }

    #[inline]
    fn from_any(map: &AnyMap) -> &Self {
        let AnyMap::Graph(graph) = map else { unreachable!("a result has the kind of map of its search") };
        graph
    }
}

impl IntoPlace<Graph> for usize {
    fn into_given(self) -> GivenPlace {
        GivenPlace::Node(self)
    }
}

impl IntoPlace<Graph> for &usize {
    fn into_given(self) -> GivenPlace {
        GivenPlace::Node(*self)
    }
}

/// A place as the user gave it, which may lie outside the map. [`AnyMap::checked_place`] turns it into a [`Place`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GivenPlace {
    Cell(Cell),
    Node(usize),
}

/// A map of either kind, for the code behind the public types, which is compiled only once.
#[derive(Debug, Clone)]
pub enum AnyMap {
    Grid(Grid),
    Graph(Graph),
}

impl AnyMap {
    /// The value of each place.
    #[inline]
    pub(crate) fn values(&self) -> &Values {
        match self {
            Self::Grid(grid) => grid.values(),
            Self::Graph(graph) => graph.values(),
        }
    }

    /// The places that are not holes, ascending.
    pub(crate) fn places(&self) -> impl Iterator<Item = Place> + Clone {
        let values = self.values();
        Place::range(0..values.len()).filter(|place| values.at(place.index()).is_some())
    }

    /// The index of a place that a rule names. The error quotes `rule` if the place is a hole or outside the map.
    #[inline]
    pub(crate) fn checked_place(&self, given: GivenPlace, rule: &'static str) -> Result<Place, Error> {
        match (self, given) {
            (Self::Grid(grid), GivenPlace::Cell(cell)) => match grid.index_of(cell) {
                None => Err(Error::CellOutsideGrid { cell, rule, rows: grid.rows(), cols: grid.cols() }),
                Some(index) if grid.at(index).is_none() => Err(Error::CellOnHole { cell, rule }),
                Some(index) => Ok(Place::new(index)),
            },
            (Self::Graph(graph), GivenPlace::Node(node)) if node < graph.node_count() => Ok(Place::new(node)),
            (Self::Graph(graph), GivenPlace::Node(node)) => {
                Err(Error::NodeOutsideGraph { node, rule, nodes: graph.node_count() })
            }
            _ => unreachable!("`IntoPlace` ties the kind of place to the kind of map"),
        }
    }

    /// The index of a place, or `None` at a hole or outside the map.
    #[inline]
    pub(crate) fn place(&self, given: GivenPlace) -> Option<Place> {
        self.checked_place(given, "").ok()
    }

    /// Whether two maps have the same places with the same values. The edges and names of graphs may differ.
    pub(crate) fn has_same_values(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Grid(one), Self::Grid(other)) => one == other,
            (Self::Graph(one), Self::Graph(other)) => one.values() == other.values(),
            _ => false,
        }
    }

    pub(crate) fn site(&self, place: Place) -> Site {
        match self {
            Self::Grid(grid) => Site::Cell(grid.named(place)),
            Self::Graph(graph) => Site::Node(graph.named(place)),
        }
    }
}

/// A place as a message names it. Its text fits after the word "at".
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Site {
    Cell(Cell),
    Node(Node),
}

impl Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cell(cell) => Display::fmt(cell, f),
            Self::Node(node) => Display::fmt(node, f),
        }
    }
}

/// A place in a [`Violation`](crate::partition::Violation), with the words that a sentence uses for its kind of map.
pub trait Named: Debug + Display + Clone + Eq + Send + Sync + 'static {
    /// "grid" or "graph".
    const MAP: &str;

    /// The place as the subject of a sentence.
    fn subject(&self) -> String;

    /// Two places as the subject of a sentence.
    fn subject_with(&self, other: &Self) -> String;
}

impl Named for Cell {
    const MAP: &str = "grid";

    fn subject(&self) -> String {
        format!("the cell at {self}")
    }

    fn subject_with(&self, other: &Self) -> String {
        format!("the cells at {self} and at {other}")
    }
}

impl Named for Node {
    const MAP: &str = "graph";

    fn subject(&self) -> String {
        self.to_string()
    }

    fn subject_with(&self, other: &Self) -> String {
        format!("{self} and {other}")
    }
}

/// A closure of the user's, wrapped so that the types that hold one can derive `Clone` and `Debug`.
pub struct Closure<F: ?Sized>(pub Arc<F>);

impl<F: ?Sized> Clone for Closure<F> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<F: ?Sized> Debug for Closure<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Closure")
    }
}
