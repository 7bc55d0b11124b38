//! The definition of which places are neighbours. The engines' graph is built from it, and the verifier reads it directly.

use std::sync::Arc;

use super::{AnyMap, Closure, GivenPlace, Map, Place};
use crate::graph::{Edge, Edges};
use crate::runtime::{Meter, Stop, cost};
use crate::{Adjacency, Cell, Error, Graph, Grid};

/// Which edges of a grid are joined. See [`Search::wrap`](crate::Search::wrap) for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The first column to the last.
    Horizontal,
    /// The first row to the last.
    Vertical,
    /// Both, as on a torus.
    Both,
}

/// The directions in which a grid goes round.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Wraps {
    /// Whether the last row neighbours the first.
    pub rows: bool,
    /// Whether the last column neighbours the first.
    pub cols: bool,
}

/// The user's settings for who neighbours whom, not yet checked against a map. `P` is the type that names a place.
#[derive(Debug, Clone)]
pub struct Topology<P = GivenPlace> {
    pub adjacency: Adjacency,
    pub wrap: Option<Wrap>,
    pub links: Vec<(P, P)>,
    pub walls: Vec<(P, P)>,
    pub border_costs: Option<BorderCosts>,
}

/// Gives the cost of the border between two cells. It is called with the earlier cell in reading order first.
pub type BorderCosts = Closure<dyn Fn(Cell, Cell) -> u32 + Send + Sync>;

impl Default for Topology {
    fn default() -> Self {
        Self {
            adjacency: Adjacency::Four,
            wrap: None,
            links: Vec::new(),
            walls: Vec::new(),
            border_costs: None,
        }
    }
}

impl<P> Topology<P> {
    pub fn wraps(&self) -> Wraps {
        Wraps {
            rows: matches!(self.wrap, Some(Wrap::Vertical | Wrap::Both)),
            cols: matches!(self.wrap, Some(Wrap::Horizontal | Wrap::Both)),
        }
    }
}

impl Topology {
    /// The wraps that were asked for, less any that the map can't have: staggered hexagons don't meet round an odd number of rows
    /// or columns.
    fn fitting_wraps(&self, map: &AnyMap) -> Wraps {
        let mut wraps = self.wraps();
        match (map, self.adjacency) {
            (AnyMap::Grid(grid), Adjacency::HexOddRows | Adjacency::HexEvenRows) => {
                wraps.rows &= grid.rows().is_multiple_of(2);
            }
            (AnyMap::Grid(grid), Adjacency::HexOddColumns | Adjacency::HexEvenColumns) => {
                wraps.cols &= grid.cols().is_multiple_of(2);
            }
            _ => {}
        }
        wraps
    }

    /// Requires the wrap to fit the map, and every link and wall to end on its places.
    pub fn check(&self, map: &AnyMap, meter: &Meter) -> Result<(), Error> {
        if let AnyMap::Grid(grid) = map {
            let fitting = self.fitting_wraps(map);
            if fitting.rows != self.wraps().rows {
                return Err(Error::OddWrap { wrap: Wrap::Vertical, len: grid.rows() });
            } else if fitting.cols != self.wraps().cols {
                return Err(Error::OddWrap { wrap: Wrap::Horizontal, len: grid.cols() });
            }
        }
        for (rule, pairs) in [("link", &self.links), ("wall", &self.walls)] {
            for &(one, other) in pairs {
                map.checked_place(one, rule)?;
                map.checked_place(other, rule)?;
                meter.spend(2 * cost::TOUCH)?;
            }
        }
        Ok(())
    }
}

/// The pairs of neighbours that are in different groups.
#[derive(Clone, Copy, Default)]
pub struct Border {
    /// The number of pairs of neighbours that are in different groups.
    pub len: usize,
    /// The total weight of the edges between different groups.
    pub cost: u64,
}

/// A map together with a [`Topology`], which can list the neighbours of any place.
#[derive(Debug, Clone)]
pub struct Neighbourhood {
    pub map: AnyMap,
    pub adjacency: Adjacency,
    pub wraps: Wraps,
    links: Edges,
    walls: Edges,
    /// Every pair of places that have a border between them, with its cost. A grid without border costs has `None`.
    borders: Option<Arc<Edges>>,
}

impl Neighbourhood {
    /// A map with only its own neighbours: the four sides of a grid's cells, or the edges of a graph.
    pub fn plain(map: AnyMap) -> Self {
        let borders = match &map {
            AnyMap::Grid(_) => None,
            AnyMap::Graph(graph) => Some(Arc::clone(graph.adjacency())),
        };
        Self {
            map,
            adjacency: Adjacency::Four,
            wraps: Wraps::default(),
            links: Edges::default(),
            walls: Edges::default(),
            borders,
        }
    }

    /// Applies the user's settings for neighbours to a map. It leaves out links and walls that don't join two places of the map,
    /// and a wrap that the map can't have.
    pub fn new(map: &AnyMap, topology: &Topology, meter: &Meter) -> Result<Self, Stop> {
        let mut new = Self::plain(map.clone());
        new.adjacency = topology.adjacency;
        new.wraps = topology.fitting_wraps(map);
        for (pairs, kept) in [(&topology.links, &mut new.links), (&topology.walls, &mut new.walls)] {
            let mut edges = Vec::new();
            meter.for_each(pairs, 2 * cost::TOUCH, |&(one, other)| {
                if let (Some(one), Some(other)) = (map.place(one), map.place(other)) {
                    edges.push(Edge { ends: [one.0, other.0], weight: 1 });
                }
            })?;
            if !edges.is_empty() {
                (*kept, _) = Edges::new(map.values().len(), &edges, meter)?;
            }
        }
        let edges = match (map, &topology.border_costs) {
            (AnyMap::Grid(grid), Some(costs)) => new.priced_borders(grid, costs, meter)?,
            (AnyMap::Graph(graph), _) if new.has_links() || new.has_walls() => {
                new.edited_edges(graph, meter)?
            }
            _ => return Ok(new),
        };
        let (borders, _) = Edges::new(map.values().len(), &edges, meter)?;
        Ok(Self { borders: Some(Arc::new(borders)), ..new })
    }

    pub fn unmetered(map: &AnyMap, topology: &Topology) -> Self {
        Meter::unlimited(|meter| Self::new(map, topology, meter))
    }

    /// This neighbourhood with a wall between any two neighbours whose border costs nothing, or `None` if there are no such two.
    pub fn without_free_borders(&self, meter: &Meter) -> Result<Option<Self>, Stop> {
        if self.adjacency != Adjacency::Eight && !self.borders().is_some_and(Edges::is_weighted) {
            return Ok(None);
        }
        let mut walls = Vec::new();
        let mut borders = Vec::new();
        let mut neighbours = Vec::new();
        for place in self.map.places() {
            let sides = self.neighbours(place, &mut neighbours);
            for (index, other) in neighbours.iter().enumerate().filter(|&(_, &other)| other > place) {
                let ends = [place.0, other.0];
                let weight = match self.borders() {
                    Some(borders) => borders.weight(place.index(), other.0).unwrap_or(0),
                    None => u32::from(index < sides),
                };
                if weight == 0 {
                    walls.push(Edge { ends, weight: 1 });
                } else if self.borders.is_some() {
                    borders.push(Edge { ends, weight });
                }
            }
            meter.spend(cost::times(1 + neighbours.len(), cost::VISIT))?;
        }
        if walls.is_empty() {
            return Ok(None);
        }
        meter.for_each(self.walls.iter(), cost::TOUCH, |wall| walls.push(wall))?;
        let places = self.map.values().len();
        let mut walled = Self { walls: Edges::new(places, &walls, meter)?.0, ..self.clone() };
        if self.borders.is_some() {
            walled.borders = Some(Arc::new(Edges::new(places, &borders, meter)?.0));
        }
        Ok(Some(walled))
    }

    /// The graph's edges with the links added and the walls taken out.
    fn edited_edges(&self, graph: &Graph, meter: &Meter) -> Result<Vec<Edge>, Stop> {
        let own = graph.adjacency();
        let added = self.links.iter().filter(|&link| !own.contains(link));
        let mut edges = Vec::new();
        meter.for_each(own.iter().chain(added), 2 * cost::TOUCH, |edge| {
            if !self.walls.contains(edge) {
                edges.push(edge);
            }
        })?;
        Ok(edges)
    }

    /// Every border of the grid once, weighted by the user's closure.
    fn priced_borders(&self, grid: &Grid, costs: &BorderCosts, meter: &Meter) -> Result<Vec<Edge>, Stop> {
        let mut edges = Vec::new();
        let mut neighbours = Vec::new();
        for place in self.map.places() {
            let sides = self.neighbours(place, &mut neighbours);
            for &other in neighbours[..sides].iter().filter(|&&other| other > place) {
                let weight = meter.call(|| costs.0(grid.public_place(place), grid.public_place(other)));
                edges.push(Edge { ends: [place.0, other.0], weight });
                meter.spend(2 * cost::TOUCH)?;
            }
            meter.spend(cost::edges(neighbours.len()))?;
        }
        Ok(edges)
    }

    /// The settings that give this neighbourhood, without border costs. Links and walls are ascending, each once, with the
    /// earlier place first. `name` gives the form in which they name a place.
    #[cfg(any(feature = "serde", feature = "svg"))]
    pub fn topology<P>(&self, name: impl Fn(Place) -> P) -> Topology<P> {
        let wrap = match self.wraps {
            Wraps { rows: true, cols: true } => Some(Wrap::Both),
            Wraps { rows: true, cols: false } => Some(Wrap::Vertical),
            Wraps { rows: false, cols: true } => Some(Wrap::Horizontal),
            Wraps { rows: false, cols: false } => None,
        };
        let pair = |edge: Edge| edge.ends.map(|end| name(Place(end))).into();
        let links = self.links.iter().map(pair).collect();
        let walls = self.walls.iter().map(pair).collect();
        Topology { adjacency: self.adjacency, wrap, links, walls, border_costs: None }
    }

    /// Every border with its cost, if the map is a graph or has border costs.
    pub fn borders(&self) -> Option<&Edges> {
        self.borders.as_deref()
    }

    /// Measures the border of the groups in `labels`, which has the group of each place.
    pub fn border(&self, labels: &[u32]) -> Border {
        if let Some(borders) = &self.borders {
            let mut border = Border::default();
            let is_cut = |edge: &Edge| labels[edge.ends[0] as usize] != labels[edge.ends[1] as usize];
            borders.iter().filter(is_cut).for_each(|edge| {
                border.len += 1;
                border.cost += u64::from(edge.weight);
            });
            return border;
        }
        let mut len = 0;
        if let AnyMap::Grid(grid) = &self.map
            && self.is_square_lattice()
            && self.is_open()
        {
            // A fast path for a grid without holes, which compares whole rows of labels. Users often ask for the border of every
            // listed partition.
            let beside = labels.chunks(grid.cols()).flat_map(|row| row.iter().zip(&row[1..]));
            let below = labels.iter().zip(&labels[grid.cols()..]);
            len = beside.chain(below).filter(|(one, other)| one != other).count();
        } else {
            let mut neighbours = Vec::new();
            for place in self.map.places() {
                let sides = self.neighbours(place, &mut neighbours);
                len += neighbours[..sides].iter().filter(|&&other| labels[other] > labels[place]).count();
            }
        }
        Border { len, cost: len as u64 }
    }

    pub fn has_wall(&self, one: Place, other: Place) -> bool {
        self.walls.weight(one.index(), other.0).is_some()
    }

    fn has_walls(&self) -> bool {
        !self.walls.is_empty()
    }

    pub fn has_links(&self) -> bool {
        !self.links.is_empty()
    }

    /// Whether the map is a grid on which all neighbours lie side by side in the plane: it has no wrap and no links.
    pub fn is_flat(&self) -> bool {
        matches!(self.map, AnyMap::Grid(_)) && self.wraps == Wraps::default() && !self.has_links()
    }

    /// Whether the map is a grid without holes or walls.
    #[inline]
    pub fn is_open(&self) -> bool {
        matches!(&self.map, AnyMap::Grid(grid) if grid.cell_count() == grid.area()) && !self.has_walls()
    }

    /// Whether the map is a grid of squares with four or eight neighbours, and no wrap, links or walls. It may have holes.
    pub fn is_square_lattice(&self) -> bool {
        matches!(self.adjacency, Adjacency::Four | Adjacency::Eight) && self.is_flat() && !self.has_walls()
    }

    /// Fills `found` with the neighbours of a place, each once. Returns how many of them share a border with the place.
    /// Those come first, and the others touch it only at a corner.
    #[inline]
    pub fn neighbours(&self, place: Place, found: &mut Vec<Place>) -> usize {
        found.clear();
        if let AnyMap::Grid(grid) = &self.map {
            return self.neighbours_on_grid(grid, place, found);
        }
        if let Some(edges) = &self.borders {
            found.extend(edges.of(place.index()).iter().copied().map(Place));
        }
        found.len()
    }

    #[inline]
    fn neighbours_on_grid(&self, grid: &Grid, place: Place, found: &mut Vec<Place>) -> usize {
        let (rows, cols) = grid.shape();
        let cell = grid.public_place(place);
        let steps = self.adjacency.steps(cell);
        let side_steps = if self.adjacency == Adjacency::Eight { 4 } else { steps.len() };
        let is_inside = (1..rows - 1).contains(&cell.row) && (1..cols - 1).contains(&cell.col);
        if is_inside && self.is_open() && !self.has_links() {
            let offsets = steps.iter().map(|&(down, right)| down * cols as isize + right);
            found.extend(offsets.map(|offset| Place::new(place.index().wrapping_add_signed(offset))));
            return side_steps;
        }
        let walls = self.walls.of(place.index());
        let is_walled = |other: Place| walls.binary_search(&other.0).is_ok();
        let mut sides = 0;
        for (index, &step) in steps.iter().enumerate() {
            let Some(other) = self.moved(grid, cell, step) else { continue };
            // Two steps can lead to the same cell only on a wrapped grid that is one or two cells across.
            let is_repeat = rows.min(cols) <= 2 && (other == place || found.contains(&other));
            if !is_repeat && grid.at(other.index()).is_some() && !is_walled(other) {
                found.push(other);
                sides += usize::from(index < side_steps);
            }
        }
        let adjacent = found.len();
        for other in self.links.of(place.index()).iter().copied().map(Place) {
            if !found[..adjacent].contains(&other) && !is_walled(other) {
                found.push(other);
            }
        }
        // Neighbours that share a border must come before those that touch only at a corner, and a user's link counts as a
        // border.
        let linked = found.len() - adjacent;
        if linked > 0 {
            found[sides..].rotate_right(linked);
        }
        sides + linked
    }

    /// The places one step from a place of the grid, whether or not they are holes or behind a wall.
    pub fn steps_from(&self, grid: &Grid, place: Place) -> impl Iterator<Item = Place> {
        let cell = grid.public_place(place);
        self.adjacency.steps(cell).iter().filter_map(move |&step| self.moved(grid, cell, step))
    }

    /// Where a step from a cell leads, or `None` if it crosses an edge that does not wrap.
    #[inline]
    fn moved(&self, grid: &Grid, cell: Cell, (down, right): (isize, isize)) -> Option<Place> {
        let along = |from: usize, step: isize, len: usize, wraps: bool| match from.wrapping_add_signed(step) {
            to if to < len => Some(to),
            _ if wraps => Some(if step > 0 { 0 } else { len - 1 }),
            _ => None,
        };
        let row = along(cell.row, down, grid.rows(), self.wraps.rows)?;
        let col = along(cell.col, right, grid.cols(), self.wraps.cols)?;
        Some(Place::new(row * grid.cols() + col))
    }
}
