//! The map as the engines see it.

use std::sync::Arc;

use super::{Arcs, Lattice, Node, Place, Site};
use crate::runtime::{Meter, Stop, Work};
use crate::{Cell, Graph};

/// A row may have millions of cells, which is too many to visit without a look at the limits.
const COLUMNS_AT_ONCE: usize = 1 << 12;

/// The cells of a map, and who neighbours whom. A node that is no cell is a *wall*, which only a
/// lattice has.
#[derive(Debug, Clone)]
pub struct CellGraph {
    pub arcs: Arc<Arcs>,
    pub(super) placement: Placement,
    pub(super) is_cell: Vec<bool>,
    pub(super) cell_count: usize,
    /// The least that a side costs.
    pub(super) least_weight: u32,
    pub(super) max_degree: usize,
    pub(super) neighbour_degree: usize,
    pub(super) has_chessboard_colours: bool,
    pub(super) tile: Option<Tile>,
    pub(super) is_open: bool,
    pub(super) is_merged: bool,
    pub(super) grid_cols: usize,
    /// The user's graph, if the map is one.
    pub(super) source: Option<Graph>,
}

#[derive(Debug, Clone, Copy)]
pub enum Tile {
    Square,
    Hexagon,
}

/// Which cell each node is.
#[derive(Debug, Clone)]
pub(super) enum Placement {
    Lattice(Lattice),
    /// By node: its place in the grid's reading order. In a whole map they ascend.
    Listed(Vec<u32>),
    /// The same in any order, and the node of each place. A merged node has the place of its first cell.
    Permuted {
        places: Vec<u32>,
        nodes: Vec<Node>,
    },
}

impl CellGraph {
    /// The length of a table with an entry for each node, walls included.
    #[inline]
    pub fn len(&self) -> usize {
        self.is_cell.len()
    }

    #[inline]
    pub fn is_cell(&self, node: Node) -> bool {
        self.is_cell[node]
    }

    /// Every node, walls included. A loop that must stop promptly goes over these, since a run of walls
    /// can be long.
    pub fn nodes(&self) -> impl Iterator<Item = Node> + use<> {
        Node::range(0..self.len())
    }

    /// The nodes that are cells, ascending.
    pub fn cells(&self) -> impl Iterator<Item = Node> + '_ {
        self.nodes().filter(|&node| self.is_cell(node))
    }

    /// The nodes next to a cell. On a lattice some may be walls, which spares a test in inner loops.
    #[inline]
    pub fn around(&self, node: Node) -> impl ExactSizeIterator<Item = Node> + Clone + '_ {
        self.arcs.around(node)
    }

    /// Those of [`around`](Self::around) whose border costs something. One across a corner does not.
    #[inline]
    pub fn sides(&self, node: Node) -> impl Iterator<Item = Node> + '_ {
        self.arcs.edges(node).filter(|edge| edge.1 > 0).map(|edge| edge.0)
    }

    /// The least that the border between two cells costs.
    pub fn least_weight(&self) -> u64 {
        self.least_weight.into()
    }

    /// The cells next to a cell.
    #[inline]
    pub fn neighbours(&self, node: Node) -> impl Iterator<Item = Node> + '_ {
        self.around(node).filter(|&other| self.is_cell(other))
    }

    /// The most nodes that [`around`](Self::around) gives.
    pub fn max_degree(&self) -> usize {
        self.max_degree
    }

    /// The mean degree of a node that is reached along an edge. A hub raises it far above the plain mean.
    pub fn neighbour_degree(&self) -> usize {
        self.neighbour_degree
    }

    /// The shape of the cells, if all borders are between tiles that lie side by side in the plane.
    pub fn tile(&self) -> Option<Tile> {
        self.tile
    }

    /// At least twice the number of edges, and no more than [`around`](Self::around) gives for all cells.
    pub fn edge_ends(&self) -> usize {
        self.arcs.steps.len() * if self.arcs.starts.is_empty() { self.cell_count } else { 1 }
    }

    /// Whether each cell has at most four neighbours, all of the other colour on a chessboard.
    pub fn has_chessboard_colours(&self) -> bool {
        self.has_chessboard_colours
    }

    /// The rows and columns, if the nodes are laid out in them.
    #[inline]
    pub fn lattice(&self) -> Option<Lattice> {
        if let Placement::Lattice(lattice) = self.placement { Some(lattice) } else { None }
    }

    /// Whether this is a lattice without holes.
    pub fn is_full_rectangle(&self) -> bool {
        self.lattice().is_some_and(|lattice| lattice.height * lattice.width == self.cell_count)
    }

    /// Whether it is plain to see that the graph is in one piece, and stays so without any one cell.
    pub fn is_open(&self) -> bool {
        self.is_open || self.is_full_rectangle() && self.lattice().is_some_and(|lattice| lattice.width > 1)
    }

    /// Whether the nodes ascend in the grid's reading order.
    pub fn is_in_reading_order(&self) -> bool {
        match &self.placement {
            Placement::Lattice(lattice) => !lattice.transposed,
            Placement::Listed(_) => true,
            Placement::Permuted { .. } => false,
        }
    }

    #[inline]
    pub fn cell_of(&self, node: Node) -> Cell {
        match &self.placement {
            Placement::Lattice(lattice) => lattice.cell_of(node),
            Placement::Listed(places) | Placement::Permuted { places, .. } => {
                Cell::at_index(places[node] as usize, self.grid_cols)
            }
        }
    }

    /// The place that a node stands for. A merged node has that of its first cell.
    #[inline]
    pub fn place(&self, node: Node) -> Place {
        Place::new(self.place_of(node))
    }

    /// A cell as a message names it.
    pub fn site(&self, node: Node) -> Site {
        Site::new(self.cell_of(node), self.source.as_ref())
    }

    /// A cell's place in the grid's reading order.
    #[inline]
    pub fn place_of(&self, node: Node) -> usize {
        match &self.placement {
            Placement::Lattice(lattice) => self.place_at(lattice.cell_of(node)),
            Placement::Listed(places) | Placement::Permuted { places, .. } => places[node] as usize,
        }
    }

    /// Whether each node is one cell of a grid, so that rows and columns say who is near whom.
    pub fn is_grid(&self) -> bool {
        self.source.is_none() && !self.is_merged
    }

    /// Whether a node may stand for several cells, which must be together.
    pub fn is_merged(&self) -> bool {
        self.is_merged
    }

    /// Where a cell lies, for choices that go by geometry. Neither coordinate is negative.
    #[inline]
    pub fn position(&self, node: Node) -> (f32, f32) {
        let (y, x) =
            self.lattice().map_or_else(|| self.cell_of(node).into(), |lattice| lattice.position(node));
        (y as i32 as f32, x as i32 as f32)
    }

    /// The node of a cell that is no hole, in a whole map.
    #[inline]
    pub fn node_of(&self, cell: Cell) -> Node {
        match &self.placement {
            Placement::Lattice(lattice) => lattice.node_of(cell),
            Placement::Permuted { nodes, .. } => nodes[self.place_at(cell)],
            Placement::Listed(places) => {
                Node::new(places.partition_point(|&place| (place as usize) < self.place_at(cell)))
            }
        }
    }

    /// Calls `visit` with each cell's place in the grid's reading order and its node, in that order.
    pub fn in_reading_order(&self, meter: &Meter, visit: &mut dyn FnMut(usize, Node)) -> Result<(), Stop> {
        self.inlined_in_reading_order(meter, visit)
    }

    /// The same, compiled for each caller. It is for the loops that every question runs.
    #[inline]
    pub fn inlined_in_reading_order(
        &self,
        meter: &Meter,
        mut visit: impl FnMut(usize, Node),
    ) -> Result<(), Stop> {
        let lattice = match &self.placement {
            Placement::Lattice(lattice) => *lattice,
            Placement::Permuted { nodes, .. } => {
                let visit_cell = |(place, &node)| _ = (node != Node::NONE).then(|| visit(place, node));
                return meter.for_each(nodes.iter().enumerate(), 3, visit_cell);
            }
            Placement::Listed(places) => {
                return meter.for_each(self.nodes(), 3, |node| visit(places[node] as usize, node));
            }
        };
        let (rows, cols) = lattice.rows_and_cols();
        for row in 0..rows {
            let (cell, step) = lattice.start_of_grid_row(row);
            let place = self.place_at(cell);
            let first = lattice.node_of(cell).index();
            for start in (0..cols).step_by(COLUMNS_AT_ONCE) {
                let end = cols.min(start + COLUMNS_AT_ONCE);
                for col in (start..end).filter(|col| self.is_cell[first + col * step]) {
                    visit(place + col, Node::new(first + col * step));
                }
                meter.spend(3 * (end - start) as Work)?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn place_at(&self, cell: Cell) -> usize {
        cell.row * self.grid_cols + cell.col
    }
}
