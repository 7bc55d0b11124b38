//! The map as the engines see it: nodes, and arcs between them.
//!
//! Each [`NodeId`] stands for one [`Place`] of the user's map, or for several that must be together. The nodes are numbered in
//! one of three ways, whichever lets the engines run fastest:
//!
//! | map | [`Placement`] | order of the nodes |
//! |---|---|---|
//! | a dense grid of squares | `Lattice` | row by row, with walls for the holes and the frame |
//! | any other grid | `Listed` | the cells in reading order |
//! | a graph | `Permuted` | as a breadth-first search meets them, with hubs last |

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

use super::{AnyMap, Arcs, Lattice, Map, Neighbourhood, NodeId, Place};
use crate::graph::Edges;
use crate::rows::Rows;
use crate::runtime::{Meter, Stop, cost, prefetch};
use crate::{Adjacency, Cell, Grid};

/// The cells of a map, and which of them are neighbours. A node that is no cell is a *wall*, which only a lattice has.
#[derive(Debug, Clone)]
#[expect(clippy::struct_excessive_bools, reason = "each is a separate fact about the graph, and no state")]
pub struct CellGraph {
    pub arcs: Arc<Arcs>,
    map: AnyMap,
    placement: Placement,
    /// For each node, whether it is a cell and not a wall.
    is_cell: Vec<bool>,
    cell_count: usize,
    least_weight: u32,
    max_degree: usize,
    neighbour_degree: usize,
    has_chessboard_colours: bool,
    tile: Option<Tile>,
    /// Whether the graph is a whole grid without holes or walls, of at least two rows and two columns.
    is_open: bool,
    /// Whether the graph was seen to be in one piece while its nodes were numbered.
    is_connected: bool,
    /// The number of hubs, which are the last nodes, if the graph is known to be in one piece without them.
    spare_hubs: usize,
    is_merged: bool,
}

/// The shape of a grid's cells.
#[derive(Debug, Clone, Copy)]
pub enum Tile {
    Square,
    Hexagon,
}

/// Which place each node stands for.
#[derive(Debug, Clone)]
enum Placement {
    Lattice(Lattice),
    /// The place of each node. In the graph of a whole map, the places ascend.
    Listed(Vec<Place>),
    Permuted {
        /// The place of each node. A merged node has the first of its places.
        places: Vec<Place>,
        /// The node of each place, or `NodeId::NONE` at a hole.
        nodes: Vec<NodeId>,
    },
}

/// While a grid's adjacency lists are built, a table gives the node of each place, if the grid has at most this many places for
/// each cell. On a grid with more holes the table would outgrow the lists, and a binary search is used instead.
const MOST_PLACES_PER_CELL: usize = 8;

impl CellGraph {
    /// The graph of a whole map, which has at least one cell.
    pub fn new(neighbourhood: &Neighbourhood, meter: &Meter) -> Result<Self, Stop> {
        match (&neighbourhood.map, neighbourhood.borders()) {
            (AnyMap::Graph(graph), Some(edges)) => {
                return Self::breadth_first(neighbourhood, graph.node_count(), edges, meter);
            }
            (AnyMap::Grid(grid), _) if neighbourhood.is_square_lattice() => {
                let lattice = Lattice::around_cells(grid, neighbourhood.adjacency, meter)?;
                if !lattice.is_too_sparse(grid.cell_count()) {
                    return Self::on_lattice(neighbourhood, grid, lattice, meter);
                }
            }
            _ => {}
        }
        Self::listed(neighbourhood, meter)
    }

    fn on_lattice(
        neighbourhood: &Neighbourhood,
        grid: &Grid,
        lattice: Lattice,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut is_cell = vec![false; lattice.len()];
        for y in 0..lattice.height {
            for x in 0..lattice.width {
                is_cell[lattice.node(y, x)] = grid.at(lattice.place_at(y, x).index()).is_some();
            }
            meter.spend(cost::times(lattice.width, 1))?;
        }
        let graph = Self::without_arcs(neighbourhood, Placement::Lattice(lattice), is_cell, meter)?;
        let mut arcs = lattice.arcs();
        if let Some(borders) = weighted_borders(neighbourhood) {
            let degree = arcs.steps.len();
            let mut weights = meter.filled(0, graph.len() * degree)?;
            for node in graph.cells() {
                for (index, other) in arcs.around(node).enumerate().filter(|arc| graph.is_cell(arc.1)) {
                    let weight = borders.weight(graph.place(node).index(), graph.place(other).0);
                    weights[node.index() * degree + index] = weight.unwrap_or(0).into();
                }
                meter.spend(cost::times(degree, cost::VISIT + cost::TOUCH))?;
            }
            arcs.weights = weights;
            arcs.is_weighted = true;
        }
        Ok(graph.with_arcs(arcs))
    }

    /// Numbers a user's graph as a breadth-first search meets its nodes. That keeps neighbours near each other in memory,
    /// which the order of a file often does not.
    fn breadth_first(
        neighbourhood: &Neighbourhood,
        count: usize,
        edges: &Edges,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut search = Renumbering {
            edges,
            places: meter.filled(Place::NONE, count + 1)?,
            nodes: meter.filled(NodeId::NONE, count)?,
            reached: 0,
            arcs: Arcs::with_capacity(count, 2 * edges.len(), edges.is_weighted()),
        };
        // Hubs are numbered last. A search through one would jump all over the graph, and neighbours would get numbers far apart.
        let hub_degree = DENSE_ROW * count.isqrt();
        let hubs: Vec<Place> =
            Place::range(0..count).filter(|place| edges.of(place.index()).len() > hub_degree).collect();
        let others = count - hubs.len();
        for (&hub, node) in hubs.iter().zip(NodeId::range(others..count)) {
            search.nodes[hub] = node;
        }
        let mut islands = 0;
        for root in Place::range(0..count) {
            if search.reached == others {
                break;
            } else if search.nodes[root] == NodeId::NONE {
                search.add_island(root, meter)?;
                islands += 1;
            }
            meter.spend(cost::SCAN)?;
        }
        search.places[others..count].copy_from_slice(&hubs);
        search.reached = count;
        search.expand_from(others, meter)?;
        let Renumbering { mut places, nodes, arcs, .. } = search;
        places.truncate(count);
        let placement = Placement::Permuted { places, nodes };
        let graph = Self::without_arcs(neighbourhood, placement, meter.filled(true, count)?, meter)?;
        // A hub with more neighbours than there are other hubs touches the island.
        let is_connected = islands == 1 && hubs.iter().all(|hub| edges.of(hub.index()).len() >= hubs.len());
        Ok(Self { is_connected, spare_hubs: if is_connected { hubs.len() } else { 0 }, ..graph }
            .with_arcs(arcs))
    }

    /// This graph with just one edge left at each hub, if keeping the hubs' neighbours with them would cost more than it saves.
    /// That is so if those lie all over the graph, and none is tied more to hubs than to other nodes. The edges are then cut
    /// anyway, and would only mislead and slow a search. The graph must also stay connected without them.
    pub fn without_hub_edges(&self, meter: &Meter) -> Result<Option<Self>, Stop> {
        let others = self.len() - self.spare_hubs;
        let mut anchors = Vec::new();
        for hub in NodeId::range(others..self.len()) {
            let neighbours = self.around(hub).filter(|node| node.index() < others);
            let mut counts = [0; HUB_RUNS];
            meter.for_each(neighbours.clone(), cost::SCAN, |node| {
                counts[node.index() / others.div_ceil(HUB_RUNS)] += 1;
            })?;
            if counts.iter().any(|&count| 2 * HUB_RUNS * count < self.arcs.degree(hub)) {
                return Ok(None);
            }
            anchors.extend(neighbours.take(1));
        }
        if anchors.is_empty() {
            return Ok(None);
        }
        let mut arcs = Arcs::with_capacity(self.len(), self.edge_ends(), self.arcs.is_weighted);
        for node in self.nodes() {
            let mut pull_of_hubs = 0;
            for (other, weight) in self.arcs.edges(node) {
                let hub = node.max(other).index().checked_sub(others);
                pull_of_hubs += if hub.is_some() { weight } else { -weight };
                if hub.is_none_or(|hub| anchors[hub] == node.min(other)) {
                    arcs.push(other, weight);
                }
            }
            if node.index() < others && pull_of_hubs > 0 {
                return Ok(None);
            }
            arcs.end_node();
            meter.spend(cost::edges(self.arcs.degree(node)))?;
        }
        Ok(Some(Self { spare_hubs: 0, ..self.clone() }.with_arcs(arcs)))
    }

    /// A whole map as adjacency lists, with its cells in reading order.
    pub fn listed(neighbourhood: &Neighbourhood, meter: &Meter) -> Result<Self, Stop> {
        let values = neighbourhood.map.values();
        let count = values.count();
        let mut places = Vec::with_capacity(count);
        meter.for_each(values.indices(), cost::TOUCH, |index| places.push(Place::new(index)))?;
        let has_holes = count < values.len();
        let is_sparse = values.len() > MOST_PLACES_PER_CELL * count;
        let mut nodes = Vec::new();
        if has_holes && !is_sparse {
            nodes = meter.filled(NodeId::NONE, values.len())?;
            meter.for_each(NodeId::range(0..count), cost::SCAN, |node| nodes[places[node]] = node)?;
        }
        let node_of = |place: Place| match nodes.get(place.index()) {
            Some(&node) => node,
            None if is_sparse => NodeId::new(places.partition_point(|&other| other < place)),
            None => NodeId(place.0),
        };
        let borders = weighted_borders(neighbourhood);
        let is_weighted = borders.is_some() || neighbourhood.adjacency == Adjacency::Eight;
        let degree = neighbourhood.adjacency.steps(Cell::default()).len();
        let mut arcs = Arcs::with_capacity(count, degree * count, is_weighted);
        let mut found = Vec::new();
        for &place in &places {
            let sides = neighbourhood.neighbours(place, &mut found);
            for (index, &other) in found.iter().enumerate() {
                let weight = match borders {
                    Some(borders) => borders.weight(place.index(), other.0).unwrap_or(0),
                    None => u32::from(index < sides),
                };
                arcs.push(node_of(other), weight.into());
            }
            arcs.end_node();
            let look_up = if is_sparse { cost::HASH } else { cost::TOUCH };
            meter.spend(cost::TOUCH + cost::times(found.len(), look_up))?;
        }
        let is_cell = meter.filled(true, count)?;
        Ok(Self::without_arcs(neighbourhood, Placement::Listed(places), is_cell, meter)?.with_arcs(arcs))
    }

    fn without_arcs(
        neighbourhood: &Neighbourhood,
        placement: Placement,
        is_cell: Vec<bool>,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let Neighbourhood { ref map, adjacency, wraps, .. } = *neighbourhood;
        let mut graph = Self {
            arcs: Arc::default(),
            map: map.clone(),
            placement,
            is_cell,
            cell_count: map.values().count(),
            least_weight: 1,
            max_degree: 0,
            neighbour_degree: 0,
            has_chessboard_colours: false,
            tile: None,
            is_open: false,
            is_connected: false,
            spare_hubs: 0,
            is_merged: false,
        };
        if let Some(borders) = weighted_borders(neighbourhood) {
            graph.least_weight = u32::MAX;
            meter.for_each(borders.iter(), cost::TOUCH, |edge| {
                graph.least_weight = graph.least_weight.min(edge.weight);
            })?;
        }
        if let AnyMap::Grid(grid) = map {
            let has_odd_loop = wraps.rows && grid.rows() % 2 == 1 || wraps.cols && grid.cols() % 2 == 1;
            graph.has_chessboard_colours =
                adjacency == Adjacency::Four && !neighbourhood.has_links() && !has_odd_loop;
            graph.is_open = neighbourhood.is_open() && grid.rows().min(grid.cols()) > 1;
        }
        if neighbourhood.is_flat() {
            let is_square = matches!(adjacency, Adjacency::Four | Adjacency::Eight);
            graph.tile = Some(if is_square { Tile::Square } else { Tile::Hexagon });
        }
        Ok(graph)
    }

    fn with_arcs(mut self, arcs: Arcs) -> Self {
        if self.lattice().is_some() {
            self.max_degree = arcs.steps.len();
            self.neighbour_degree = arcs.steps.len();
        } else {
            let degrees = NodeId::range(0..self.len()).map(|node| arcs.degree(node));
            let squares: u64 = degrees.clone().map(|degree| (degree as u64).pow(2)).sum();
            self.max_degree = degrees.max().unwrap_or(0);
            self.neighbour_degree = squares.div_ceil(arcs.steps.len().max(1) as u64) as usize;
        }
        Self { arcs: Arc::new(arcs), ..self }
    }

    /// Contracts each of these connected sets of cells into one node. The sets hold every cell of a whole map exactly once.
    pub fn merged(&self, sets: &Rows<NodeId>, meter: &Meter) -> Result<Self, Stop> {
        let count = sets.len();
        let mut parents = meter.filled(NodeId::NONE, self.len())?;
        for (parent, set) in NodeId::range(0..count).zip(sets.iter()) {
            meter.for_each(set, cost::SCAN, |&node| parents[node] = parent)?;
        }
        let mut places = meter.filled(Place::NONE, count)?;
        let mut nodes = meter.filled(NodeId::NONE, self.map.values().len())?;
        self.in_reading_order(meter, |place, node| {
            nodes[place] = parents[node];
            places[parents[node]] = places[parents[node]].min(place);
        })?;
        let graph = Self {
            arcs: Arc::default(),
            map: self.map.clone(),
            placement: Placement::Permuted { places, nodes },
            is_cell: meter.filled(true, count)?,
            cell_count: count,
            has_chessboard_colours: false,
            tile: None,
            is_open: false,
            is_merged: true,
            spare_hubs: 0,
            ..*self
        };
        Ok(graph.with_arcs(self.arcs.contracted(&parents, sets, 0..count, meter)?))
    }

    /// The graph of some cells alone, and the node that each of those cells has in it. `cells` is not empty, and
    /// `ranks[cell]` is the index of a cell in `cells`.
    pub fn induced(
        &self,
        cells: &[NodeId],
        ranks: &[u32],
        meter: &Meter,
    ) -> Result<(Self, Vec<NodeId>), Stop> {
        let on = |placement, is_cell| Self {
            arcs: Arc::default(),
            map: self.map.clone(),
            placement,
            is_cell,
            cell_count: cells.len(),
            is_open: false,
            is_connected: false,
            spare_hubs: 0,
            ..*self
        };
        if let Some(whole) = self.lattice()
            && !self.arcs.is_weighted
            && let lattice = whole.cropped(cells, meter)?
            && !lattice.is_too_sparse(cells.len())
        {
            let mut nodes = Vec::with_capacity(cells.len());
            let mut is_cell = meter.filled(false, lattice.len())?;
            meter.for_each(cells, cost::TOUCH, |&outer| {
                let inner = lattice.node_at(whole.cell_of(outer));
                is_cell[inner] = true;
                nodes.push(inner);
            })?;
            return Ok((on(Placement::Lattice(lattice), is_cell).with_arcs(lattice.arcs()), nodes));
        }
        let mut places = Vec::with_capacity(cells.len());
        meter.for_each(cells, cost::TOUCH, |&node| places.push(self.place(node)))?;
        let graph = on(Placement::Listed(places), meter.filled(true, cells.len())?);
        Ok((
            graph.with_arcs(self.arcs.induced(cells, ranks, meter)?),
            NodeId::range(0..cells.len()).collect(),
        ))
    }
}

/// A node is a *hub* if its degree is more than this many times the square root of the number of nodes. That is the usual mark of
/// a dense row in a sparse matrix (Amestoy, Davis and Duff, 2004). Local search has a lower mark of its own, for the nodes that it
/// never moves.
const DENSE_ROW: usize = 10;

/// A hub's neighbours lie *all over* the graph if each of this many equal runs of the nodes has at least half its share of them.
const HUB_RUNS: usize = 16;

/// A breadth-first search of a user's graph, which numbers the nodes and writes their arcs.
///
/// In a file of any order, nearly every look-up misses the processor's cache. So the queue is taken a batch at a time, in
/// passes without a branch on what they load, and the processor can wait for many misses at once.
struct Renumbering<'a> {
    edges: &'a Edges,
    /// The place of each node that is numbered so far. This is also the queue of the search, and has a spare entry at the end.
    places: Vec<Place>,
    /// The node of each place, or `NodeId::NONE` if it has none yet.
    nodes: Vec<NodeId>,
    /// The number of nodes that the breadth-first search has numbered so far.
    reached: usize,
    arcs: Arcs,
}

/// How many nodes are taken off the queue at once. More would overlap more cache misses, until their lists of neighbours outgrow
/// the cache.
const BATCH: usize = 128;

impl Renumbering<'_> {
    fn add_island(&mut self, root: Place, meter: &Meter) -> Result<(), Stop> {
        let first = self.reached;
        self.places[first] = root;
        self.nodes[root] = NodeId::new(first);
        self.reached += 1;
        self.expand_from(first, meter)
    }

    /// Writes the arcs of the queued nodes from `first` on, and of all that are queued meanwhile.
    fn expand_from(&mut self, mut first: usize, meter: &Meter) -> Result<(), Stop> {
        while first < self.reached {
            let end = self.reached.min(first + BATCH);
            let first_arc = self.arcs.steps.len();
            self.copy_lists(first..end);
            self.number_neighbours(first_arc);
            for node in first..end {
                let arcs = self.arcs.starts[node] as usize..self.arcs.starts[node + 1] as usize;
                meter.spend(cost::edges(arcs.len()) + cost::TOUCH)?;
                for step in &mut self.arcs.steps[arcs] {
                    *step = step.wrapping_sub(node as u32);
                }
            }
            first = end;
        }
        Ok(())
    }

    /// Adds the arcs of these nodes. For now, each arc holds the place of its neighbour, which `number_neighbours` then replaces.
    fn copy_lists(&mut self, batch: Range<usize>) {
        let places = &self.places[batch];
        let lists = places.iter().map(|place| self.edges.of(place.index()));
        prefetch(lists.map(|list| list.first().unwrap_or(&0) ^ list.last().unwrap_or(&0)));
        for place in places {
            self.arcs.steps.extend_from_slice(self.edges.of(place.index()));
            self.arcs.weights.extend(self.edges.weights_of(place.index()).iter().copied().map(i64::from));
            self.arcs.end_node();
        }
    }

    /// Replaces the places in the arcs from `first_arc` on by their nodes, and queues those that are new.
    fn number_neighbours(&mut self, first_arc: usize) {
        let others = &mut self.arcs.steps[first_arc..];
        let nodes = &mut self.nodes[..];
        let places = &mut self.places[..];
        prefetch(others.iter().map(|&other| nodes[Place(other)].0));
        let mut next = NodeId::new(self.reached);
        for other in others {
            // This avoids a branch. Every place is written to the end of the queue, but the queue grows only for a new one.
            let place = Place(*other);
            let is_new = nodes[place] == NodeId::NONE;
            let node = select_unpredictable(is_new, next, nodes[place]);
            nodes[place] = node;
            places[next] = place;
            next.0 += u32::from(is_new);
            *other = node.0;
        }
        self.reached = next.index();
    }
}

/// The map's pairs of neighbours with the cost of the border between each, or `None` if every border costs 1.
fn weighted_borders(neighbourhood: &Neighbourhood) -> Option<&Edges> {
    neighbourhood.borders().filter(|borders| borders.is_weighted())
}

/// A row may have millions of cells, so a loop along one looks at the limits after this many.
const COLUMNS_AT_ONCE: usize = 1 << 12;

impl CellGraph {
    /// The length of a table with an entry for each node, walls included.
    #[inline]
    pub fn len(&self) -> usize {
        self.is_cell.len()
    }

    #[inline]
    pub fn is_cell(&self, node: NodeId) -> bool {
        self.is_cell[node]
    }

    /// Every node, walls included. A loop that must stop promptly goes over these and not over [`cells`](Self::cells),
    /// because skipping a long run of walls takes time too.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        NodeId::range(0..self.len())
    }

    /// The nodes that are cells, ascending.
    pub fn cells(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.nodes().filter(|&node| self.is_cell(node))
    }

    /// The nodes next to a cell. On a lattice some may be walls, which spares a test in inner loops.
    #[inline]
    pub fn around(&self, node: NodeId) -> impl ExactSizeIterator<Item = NodeId> + Clone + '_ {
        self.arcs.around(node)
    }

    /// The nodes next to a cell whose border with it costs something, walls included. A border across a corner is free.
    #[inline]
    pub fn sides(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.arcs.edges(node).filter(|&(_, weight)| weight > 0).map(|(other, _)| other)
    }

    /// The cells next to a cell.
    #[inline]
    pub fn neighbours(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.around(node).filter(|&other| self.is_cell(other))
    }

    /// The least that the border between two cells costs.
    pub fn least_weight(&self) -> u64 {
        self.least_weight.into()
    }

    /// The most nodes that [`around`](Self::around) gives for one cell.
    pub fn max_degree(&self) -> usize {
        self.max_degree
    }

    /// The mean degree of a node that is reached along a random edge. A hub raises it far above the plain mean.
    pub fn neighbour_degree(&self) -> usize {
        self.neighbour_degree
    }

    /// The shape of the cells, if all borders are between tiles that lie side by side in the plane.
    pub fn tile(&self) -> Option<Tile> {
        self.tile
    }

    /// The number of nodes that [`around`](Self::around) gives for all cells together. That is at least twice the edges.
    pub fn edge_ends(&self) -> usize {
        self.arcs.steps.len() * if self.lattice().is_some() { self.cell_count } else { 1 }
    }

    /// Whether each cell has at most four neighbours, all of the other colour on a chessboard.
    pub fn has_chessboard_colours(&self) -> bool {
        self.has_chessboard_colours
    }

    /// Whether a cell of a grid has the colour that row 0, column 0 has on a chessboard.
    #[inline]
    pub fn is_dark(&self, node: NodeId) -> bool {
        let cell = self.cell_of(node);
        (cell.row + cell.col).is_multiple_of(2)
    }

    /// The rows and columns, if the nodes are laid out in them.
    #[inline]
    pub fn lattice(&self) -> Option<Lattice> {
        if let Placement::Lattice(lattice) = self.placement { Some(lattice) } else { None }
    }

    /// Whether the graph is a lattice without holes.
    pub fn is_full_rectangle(&self) -> bool {
        self.lattice().is_some_and(|lattice| lattice.height * lattice.width == self.cell_count)
    }

    /// Whether the graph's shape alone shows that it is in one piece, and stays so without any one cell.
    pub fn is_open(&self) -> bool {
        self.is_open || self.is_full_rectangle() && self.lattice().is_some_and(|lattice| lattice.width > 1)
    }

    /// Whether the graph is known to be in one piece, without a search for its islands.
    pub fn is_connected(&self) -> bool {
        self.is_connected || self.is_open || self.is_full_rectangle()
    }

    /// Whether each node is one cell of a grid, so that rows and columns say which nodes are near each other.
    pub fn is_grid(&self) -> bool {
        matches!(self.map, AnyMap::Grid(_)) && !self.is_merged
    }

    /// Whether a node may stand for several places, which must be together.
    pub fn is_merged(&self) -> bool {
        self.is_merged
    }

    /// Whether a later node of a whole map always has a later place.
    pub fn is_in_reading_order(&self) -> bool {
        match &self.placement {
            Placement::Lattice(lattice) => !lattice.transposed,
            Placement::Listed(_) => true,
            Placement::Permuted { .. } => false,
        }
    }

    /// The place that a node stands for. A merged node gives the first of its places.
    #[inline]
    pub fn place(&self, node: NodeId) -> Place {
        match &self.placement {
            Placement::Lattice(lattice) => lattice.place_of(node),
            Placement::Listed(places) | Placement::Permuted { places, .. } => places[node],
        }
    }

    /// The node of a place that is not a hole, in the graph of a whole map.
    #[inline]
    pub fn node_of(&self, place: Place) -> NodeId {
        match &self.placement {
            Placement::Lattice(lattice) => lattice.node_of(place),
            Placement::Listed(places) => NodeId::new(places.partition_point(|&other| other < place)),
            Placement::Permuted { nodes, .. } => nodes[place],
        }
    }

    /// The row and column of a node, for choices that go by geometry. Neither is negative. They mean something only if
    /// [`is_grid`](Self::is_grid) holds.
    #[inline]
    pub fn position(&self, node: NodeId) -> (f32, f32) {
        let (y, x) = match &self.placement {
            Placement::Lattice(lattice) => lattice.position(node),
            _ => self.cell_of(node).into(),
        };
        // The casts go through `i32`, because a signed integer converts to a float in one instruction.
        (y as i32 as f32, x as i32 as f32)
    }

    /// The cell of the user's grid that a node stands for. The nodes of a user's graph all get the first cell.
    #[inline]
    pub fn cell_of(&self, node: NodeId) -> Cell {
        match (&self.placement, &self.map) {
            (Placement::Lattice(lattice), _) => lattice.cell_of(node),
            (_, AnyMap::Grid(grid)) => grid.public_place(self.place(node)),
            (_, AnyMap::Graph(_)) => Cell::default(),
        }
    }

    /// Calls `visit` with each place that is not a hole and with its node. In the graph of a whole map, the places ascend.
    #[inline]
    pub fn in_reading_order(&self, meter: &Meter, mut visit: impl FnMut(Place, NodeId)) -> Result<(), Stop> {
        let lattice = match &self.placement {
            Placement::Lattice(lattice) => *lattice,
            Placement::Listed(places) => {
                return meter.for_each(self.nodes(), cost::SCAN, |node| visit(places[node], node));
            }
            Placement::Permuted { nodes, .. } => {
                return meter.for_each(Place::range(0..nodes.len()), cost::SCAN, |place| {
                    if nodes[place] != NodeId::NONE {
                        visit(place, nodes[place]);
                    }
                });
            }
        };
        let (rows, cols) = lattice.rows_and_cols();
        let step = lattice.step_along_grid_row();
        for row in 0..rows {
            let (place, first) = lattice.start_of_grid_row(row);
            for start in (0..cols).step_by(COLUMNS_AT_ONCE) {
                let end = cols.min(start + COLUMNS_AT_ONCE);
                for col in start..end {
                    let node = NodeId::new(first.index() + col * step);
                    if self.is_cell[node] {
                        visit(Place::new(place.index() + col), node);
                    }
                }
                meter.spend(cost::times(end - start, cost::SCAN))?;
            }
        }
        Ok(())
    }
}
