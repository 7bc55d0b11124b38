//! Makes a [`CellGraph`] of a whole map, or of some of its cells.

use std::sync::Arc;

use super::cell_graph::Placement;
use super::{Arcs, CellGraph, Lattice, Neighbourhood, Node, Tile};
use crate::graph::Edges;
use crate::runtime::{Meter, Stop, Work};
use crate::{Adjacency, Cell, Grid};

impl CellGraph {
    /// The grid has at least one cell.
    pub fn new(grid: &Grid, neighbourhood: &Neighbourhood, meter: &Meter) -> Result<Self, Stop> {
        if let (Some(_), Some(edges)) = (&neighbourhood.graph, neighbourhood.borders()) {
            return Self::breadth_first(grid, neighbourhood, edges, meter);
        }
        let lattice = Lattice::around_cells(grid, neighbourhood.adjacency, meter)?;
        if !neighbourhood.is_plain() || lattice.is_too_sparse(grid.cell_count()) {
            return Self::listed(grid, neighbourhood, meter);
        }
        let mut graph = Self::without_edges(grid, neighbourhood, Placement::Lattice(lattice), meter)?;
        graph.is_cell = vec![false; lattice.len()];
        for y in 0..lattice.height {
            for x in 0..lattice.width {
                graph.is_cell[lattice.node(y, x)] = grid.at(graph.place_at(lattice.cell_at(y, x))).is_some();
            }
            meter.spend(lattice.width as Work)?;
        }
        let mut arcs = lattice.arcs();
        if let Some(borders) = neighbourhood.borders().filter(|borders| borders.is_weighted()) {
            let mut weights = meter.filled(0, graph.len() * arcs.steps.len())?;
            for node in graph.cells() {
                for (index, other) in arcs.around(node).enumerate().filter(|arc| graph.is_cell(arc.1)) {
                    let weight = borders.weight(graph.place_of(node), graph.place_of(other) as u32);
                    weights[node.index() * arcs.steps.len() + index] = weight.unwrap_or(0).into();
                }
                meter.spend(100)?;
            }
            arcs.weights = weights;
            arcs.is_weighted = true;
        }
        Ok(graph.with_arcs(arcs))
    }

    /// A user's graph, numbered as a breadth-first search meets it. That keeps neighbours near each other in memory,
    /// which the order of a file often does not.
    fn breadth_first(
        grid: &Grid,
        neighbourhood: &Neighbourhood,
        edges: &Edges,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let count = grid.area();
        let mut places = Vec::with_capacity(count);
        let mut nodes = meter.filled(Node::NONE, count)?;
        let mut arcs = Arcs::with_capacity(count, 2 * edges.len(), edges.is_weighted());
        let mut roots = 0..count as u32;
        for node in Node::range(0..count) {
            if places.len() == node.index()
                && let Some(root) = roots.find(|&place| nodes[place as usize] == Node::NONE)
            {
                nodes[root as usize] = node;
                places.push(root);
            }
            let place = places[node] as usize;
            for (index, &other) in edges.of(place).iter().enumerate() {
                if nodes[other as usize] == Node::NONE {
                    nodes[other as usize] = Node::new(places.len());
                    places.push(other);
                }
                arcs.push(nodes[other as usize], edges.nth_weight(place, index).into());
            }
            arcs.end_node();
            meter.spend(10 + 5 * edges.of(place).len() as Work)?;
        }
        let graph = Self::without_edges(grid, neighbourhood, Placement::Permuted { places, nodes }, meter)?;
        Ok(Self { is_cell: meter.filled(true, count)?, ..graph }.with_arcs(arcs))
    }

    /// A grid as adjacency lists, with no lattice.
    pub fn listed(grid: &Grid, neighbourhood: &Neighbourhood, meter: &Meter) -> Result<Self, Stop> {
        let count = grid.cell_count();
        let mut places = Vec::with_capacity(grid.cell_count());
        meter.for_each(grid.cells(), 5, |cell| places.push((cell.row * grid.cols() + cell.col) as u32))?;
        // Without holes, a node is its place. Otherwise a table is quicker than a search, unless nearly all are holes.
        let mut nodes = Vec::new();
        if (count + 1..=8 * count).contains(&grid.area()) {
            nodes = meter.filled(Node::NONE, grid.area())?;
            meter.for_each(places.iter().zip(0..), 2, |(&place, node)| nodes[place as usize] = Node(node))?;
        }
        let node_at = |place: u32| match nodes.get(place as usize) {
            Some(&node) => node,
            None if count == grid.area() => Node(place),
            None => Node::new(places.partition_point(|&other| other < place)),
        };
        let borders = neighbourhood.borders().filter(|borders| borders.is_weighted());
        let is_weighted = borders.is_some() || neighbourhood.adjacency == Adjacency::Eight;
        let degree = neighbourhood.adjacency.steps(Cell::default()).len();
        let mut arcs = Arcs::with_capacity(count, degree * count, is_weighted);
        let mut found = Vec::new();
        for &place in &places {
            let sides =
                neighbourhood.neighbours(grid, Cell::at_index(place as usize, grid.cols()), &mut found);
            for (index, &other) in found.iter().enumerate() {
                let weight = borders.map_or(u32::from(index < sides), |borders| {
                    borders.weight(place as usize, other).unwrap_or(0)
                });
                arcs.push(node_at(other), weight.into());
            }
            arcs.end_node();
            meter.spend(10 + if grid.area() > 8 * count { 30 } else { 4 } * found.len() as Work)?;
        }
        let graph = Self::without_edges(grid, neighbourhood, Placement::Listed(places), meter)?;
        Ok(Self { is_cell: meter.filled(true, count)?, ..graph }.with_arcs(arcs))
    }

    /// The graph of a whole map of `area` places, with one node for each of these connected sets. They are in `members`, and
    /// `starts` has where each begins, and one more.
    pub fn merged(&self, members: &[Node], starts: &[u32], area: usize, meter: &Meter) -> Result<Self, Stop> {
        let count = starts.len() - 1;
        let mut parents = meter.filled(Node::NONE, self.len())?;
        for (parent, ends) in Node::range(0..count).zip(starts.windows(2)) {
            meter
                .for_each(&members[ends[0] as usize..ends[1] as usize], 2, |&node| parents[node] = parent)?;
        }
        let mut places = meter.filled(u32::MAX, count)?;
        let mut nodes = meter.filled(Node::NONE, area)?;
        self.in_reading_order(meter, &mut |place, node| {
            nodes[place] = parents[node];
            places[parents[node]] = places[parents[node]].min(place as u32);
        })?;
        let graph = Self {
            arcs: Arc::default(),
            placement: Placement::Permuted { places, nodes },
            is_cell: meter.filled(true, count)?,
            cell_count: count,
            has_chessboard_colours: false,
            tile: None,
            is_open: false,
            is_merged: true,
            source: self.source.clone(),
            ..*self
        };
        Ok(graph.with_arcs(self.arcs.contracted(&parents, members, starts, meter)?))
    }

    fn without_edges(
        grid: &Grid,
        neighbourhood: &Neighbourhood,
        placement: Placement,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let adjacency = neighbourhood.adjacency;
        let wraps = neighbourhood.wraps;
        let has_odd_loop = wraps.0 && grid.rows() % 2 == 1 || wraps.1 && grid.cols() % 2 == 1;
        let mut least_weight = 1;
        if let Some(borders) = neighbourhood.borders().filter(|borders| borders.is_weighted()) {
            least_weight = u32::MAX;
            meter.for_each(borders.iter(), 4, |edge| least_weight = least_weight.min(edge.weight))?;
        }
        let is_grid = neighbourhood.graph.is_none();
        Ok(Self {
            arcs: Arc::default(),
            placement,
            is_cell: Vec::new(),
            cell_count: grid.cell_count(),
            least_weight,
            max_degree: 0,
            neighbour_degree: 0,
            has_chessboard_colours: is_grid
                && adjacency == Adjacency::Four
                && !neighbourhood.has_links()
                && !has_odd_loop,
            is_open: neighbourhood.is_open(grid) && grid.rows().min(grid.cols()) > 1,
            tile: match adjacency {
                _ if !neighbourhood.is_flat() => None,
                Adjacency::Four | Adjacency::Eight => Some(Tile::Square),
                _ => Some(Tile::Hexagon),
            },
            is_merged: false,
            grid_cols: grid.cols(),
            source: neighbourhood.graph.clone(),
        })
    }

    fn with_arcs(mut self, arcs: Arcs) -> Self {
        let mut most = 0;
        let mut squares = 0;
        for degree in arcs.starts.windows(2).map(|ends| u64::from(ends[1] - ends[0])) {
            most = most.max(degree);
            squares += degree * degree;
        }
        (self.max_degree, self.neighbour_degree) = if arcs.starts.is_empty() {
            (arcs.steps.len(), arcs.steps.len())
        } else {
            (most as usize, squares.div_ceil(arcs.steps.len().max(1) as u64) as usize)
        };
        Self { arcs: Arc::new(arcs), ..self }
    }

    /// The graph on some cells alone, and its node for each. There is one, and `ranks` has each one's index among them,
    /// by node.
    pub fn induced(&self, cells: &[Node], ranks: &[u32], meter: &Meter) -> Result<(Self, Vec<Node>), Stop> {
        let mut places = Vec::with_capacity(cells.len());
        let mut first = Cell::new(usize::MAX, usize::MAX);
        let mut last = Cell::new(0, 0);
        for cell in cells.iter().map(|&node| self.cell_of(node)) {
            first = Cell::new(first.row.min(cell.row), first.col.min(cell.col));
            last = Cell::new(last.row.max(cell.row), last.col.max(cell.col));
            places.push(self.place_at(cell) as u32);
            meter.spend(4)?;
        }
        let mut graph = Self {
            arcs: Arc::default(),
            placement: Placement::Listed(places),
            is_cell: Vec::new(),
            cell_count: cells.len(),
            is_open: false,
            source: self.source.clone(),
            ..*self
        };
        let lattice = self.lattice().map(|whole| Lattice::between(first, last, whole.diagonal));
        if let Some(lattice) =
            lattice.filter(|lattice| !lattice.is_too_sparse(cells.len()) && !self.arcs.is_weighted)
        {
            let mut nodes = Vec::with_capacity(cells.len());
            graph.placement = Placement::Lattice(lattice);
            graph.is_cell = meter.filled(false, lattice.len())?;
            for node in cells.iter().map(|&node| lattice.node_of(self.cell_of(node))) {
                graph.is_cell[node] = true;
                nodes.push(node);
                meter.spend(4)?;
            }
            return Ok((graph.with_arcs(lattice.arcs()), nodes));
        }
        graph.is_cell = meter.filled(true, cells.len())?;
        Ok((graph.with_arcs(self.arcs.induced(cells, ranks, meter)?), Node::range(0..cells.len()).collect()))
    }
}
