//! Who neighbours whom: the definition, by places of the user's grid.

use std::fmt;
use std::sync::Arc;

use crate::graph::{Edge, Edges};
use crate::runtime::{Meter, Stop};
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

/// As the user gave it.
#[derive(Debug, Clone, Default)]
pub struct Topology {
    /// If the map is a graph. Its edges then stand in for the adjacency.
    pub graph: Option<Graph>,
    pub adjacency: Adjacency,
    pub wrap: Option<Wrap>,
    pub links: Vec<(Cell, Cell)>,
    pub walls: Vec<(Cell, Cell)>,
    pub border_costs: Option<BorderCosts>,
}

/// What the border between two cells costs. The earlier cell comes first.
#[derive(Clone)]
pub struct BorderCosts(pub Arc<dyn Fn(Cell, Cell) -> u32 + Send + Sync>);

impl fmt::Debug for BorderCosts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("BorderCosts")
    }
}

/// The pairs of neighbours that are in different groups.
#[derive(Clone, Copy, Default)]
pub struct Border {
    pub len: usize,
    pub cost: u64,
}

impl Topology {
    /// Whether the rows, and whether the columns, go round.
    pub fn wraps(&self) -> (bool, bool) {
        (
            matches!(self.wrap, Some(Wrap::Vertical | Wrap::Both)),
            matches!(self.wrap, Some(Wrap::Horizontal | Wrap::Both)),
        )
    }

    /// The directions in which it may go round. Staggered hexagons don't meet round an odd length.
    fn fitting_wraps(&self, grid: &Grid) -> (bool, bool) {
        let (rows, cols) = self.wraps();
        match self.adjacency {
            Adjacency::HexOddRows | Adjacency::HexEvenRows => (rows && grid.rows().is_multiple_of(2), cols),
            Adjacency::HexOddColumns | Adjacency::HexEvenColumns => {
                (rows, cols && grid.cols().is_multiple_of(2))
            }
            _ => (rows, cols),
        }
    }

    pub fn check(&self, grid: &Grid, meter: &Meter) -> Result<(), Error> {
        let wanted = self.wraps();
        let fitting = self.fitting_wraps(grid);
        if wanted.0 != fitting.0 {
            return Err(Error::OddWrap { wrap: Wrap::Vertical, len: grid.rows() });
        } else if wanted.1 != fitting.1 {
            return Err(Error::OddWrap { wrap: Wrap::Horizontal, len: grid.cols() });
        }
        for (rule, pairs) in [("link", &self.links), ("wall", &self.walls)] {
            for &(one, other) in pairs {
                grid.place_for(one, rule).and(grid.place_for(other, rule))?;
                meter.spend(10)?;
            }
        }
        Ok(())
    }
}

/// A topology on one grid, ready for questions. The default is the four sides.
#[derive(Debug, Clone, Default)]
pub struct Neighbourhood {
    pub adjacency: Adjacency,
    /// Whether the rows, and whether the columns, go round.
    pub wraps: (bool, bool),
    pub graph: Option<Graph>,
    links: Edges,
    walls: Edges,
    /// Every pair of places with a border between them, and its cost. Only graphs and grids with border costs list them.
    borders: Option<Arc<Edges>>,
}

impl Neighbourhood {
    /// Links and walls that don't join two cells of the grid are left out, and so is a wrap that does not fit.
    pub fn new(topology: &Topology, grid: &Grid, meter: &Meter) -> Result<Self, Stop> {
        let mut neighbourhood = Self {
            adjacency: topology.adjacency,
            wraps: topology.fitting_wraps(grid),
            graph: topology.graph.clone(),
            links: paired(&topology.links, grid, meter)?,
            walls: paired(&topology.walls, grid, meter)?,
            borders: None,
        };
        if let Some(graph) = &topology.graph {
            neighbourhood.borders = Some(neighbourhood.edges_of(graph, meter)?);
        } else if let Some(costs) = &topology.border_costs {
            neighbourhood.borders = Some(neighbourhood.priced(grid, costs, meter)?);
        }
        Ok(neighbourhood)
    }

    /// The graph's edges with the links, and without the walls.
    fn edges_of(&self, graph: &Graph, meter: &Meter) -> Result<Arc<Edges>, Stop> {
        let own = graph.adjacency();
        if self.links.is_empty() && self.walls.is_empty() {
            return Ok(Arc::clone(own));
        }
        let added =
            self.links.iter().filter(|link| own.weight(link.ends[0] as usize, link.ends[1]).is_none());
        let mut edges = Vec::new();
        for edge in own.iter().chain(added) {
            edges.extend((!self.has_wall(edge.ends[0] as usize, edge.ends[1] as usize)).then_some(edge));
            meter.spend(10)?;
        }
        Ok(Arc::new(Edges::new(graph.node_count(), &edges, meter)?.0))
    }

    fn priced(&self, grid: &Grid, costs: &BorderCosts, meter: &Meter) -> Result<Arc<Edges>, Stop> {
        let mut edges = Vec::new();
        let mut neighbours = Vec::new();
        for cell in grid.cells() {
            let place = (cell.row * grid.cols() + cell.col) as u32;
            let sides = self.neighbours(grid, cell, &mut neighbours);
            for &other in neighbours[..sides].iter().filter(|&&other| other > place) {
                let weight = meter.call(|| costs.0(cell, Cell::at_index(other as usize, grid.cols())));
                edges.push(Edge { ends: [place, other], weight });
                meter.spend(10)?;
            }
            meter.spend(20)?;
        }
        Ok(Arc::new(Edges::new(grid.area(), &edges, meter)?.0))
    }

    /// Every border with its cost, if the map is a graph or has border costs.
    pub fn borders(&self) -> Option<&Edges> {
        self.borders.as_deref()
    }

    /// `labels` are by place.
    pub fn border(&self, grid: &Grid, labels: &[u32]) -> Border {
        if let Some(borders) = &self.borders {
            let cut =
                borders.iter().filter(|edge| labels[edge.ends[0] as usize] != labels[edge.ends[1] as usize]);
            return cut.fold(Border::default(), |all, edge| Border {
                len: all.len + 1,
                cost: all.cost + u64::from(edge.weight),
            });
        }
        let mut len = 0;
        if self.is_plain() && grid.cell_count() == grid.area() {
            // Listings are often filtered by their border, so the usual case has a quick way.
            let beside = labels.chunks(grid.cols()).flat_map(|row| row.iter().zip(&row[1..]));
            len = beside
                .chain(labels.iter().zip(&labels[grid.cols()..]))
                .filter(|(one, other)| one != other)
                .count();
        } else {
            let mut neighbours = Vec::new();
            for cell in grid.cells() {
                let sides = self.neighbours(grid, cell, &mut neighbours);
                let own = labels[cell.row * grid.cols() + cell.col];
                len += neighbours[..sides].iter().filter(|&&other| labels[other as usize] > own).count();
            }
        }
        Border { len, cost: len as u64 }
    }

    pub fn unmetered(topology: &Topology, grid: &Grid) -> Self {
        Meter::unlimited(|meter| Self::new(topology, grid, meter))
    }

    /// The topology that this stands for, but for border costs. Its links and walls are in reading order, each once.
    pub fn topology(&self, grid: &Grid) -> Topology {
        let wrap = match self.wraps {
            (true, true) => Some(Wrap::Both),
            (true, false) => Some(Wrap::Vertical),
            (false, true) => Some(Wrap::Horizontal),
            (false, false) => None,
        };
        let cells = |edge: Edge| edge.ends.map(|end| Cell::at_index(end as usize, grid.cols())).into();
        let [links, walls] = [&self.links, &self.walls].map(|pairs| pairs.iter().map(cells).collect());
        Topology {
            graph: self.graph.clone(),
            adjacency: self.adjacency,
            wrap,
            links,
            walls,
            border_costs: None,
        }
    }

    pub fn has_wall(&self, place: usize, other: usize) -> bool {
        self.walls.weight(place, other as u32).is_some()
    }

    /// The places one step from a cell, whether or not they are holes or behind a wall.
    pub fn steps_from(&self, grid: &Grid, cell: Cell) -> impl Iterator<Item = usize> {
        self.adjacency.steps(cell).iter().filter_map(move |&step| self.moved(grid, cell, step))
    }

    #[inline]
    fn moved(&self, grid: &Grid, cell: Cell, (down, right): (isize, isize)) -> Option<usize> {
        let along = |from: usize, step: isize, len: usize, wraps: bool| match from.wrapping_add_signed(step) {
            to if to < len => Some(to),
            _ => wraps.then_some(if step > 0 { 0 } else { len - 1 }),
        };
        let row = along(cell.row, down, grid.rows(), self.wraps.0)?;
        Some(row * grid.cols() + along(cell.col, right, grid.cols(), self.wraps.1)?)
    }

    /// Whether all neighbours lie side by side in the plane.
    pub fn is_flat(&self) -> bool {
        self.wraps == (false, false) && !self.has_links() && self.graph.is_none()
    }

    pub fn has_links(&self) -> bool {
        !self.links.is_empty()
    }

    /// Whether all places are cells, and neighbour those beside them.
    #[inline]
    pub fn is_open(&self, grid: &Grid) -> bool {
        grid.cell_count() == grid.area() && self.walls.is_empty() && self.graph.is_none()
    }

    pub fn is_default(&self) -> bool {
        self.adjacency == Adjacency::Four && self.is_plain() && self.borders.is_none()
    }

    /// Whether it is four or eight neighbours, and nothing else.
    pub fn is_plain(&self) -> bool {
        matches!(self.adjacency, Adjacency::Four | Adjacency::Eight)
            && self.is_flat()
            && self.walls.is_empty()
    }

    /// Fills `found` with the places of a cell's neighbours, each once. Returns how many of them have a border with it.
    /// They come first, and the others touch it only at a corner.
    #[inline]
    pub fn neighbours(&self, grid: &Grid, cell: Cell, found: &mut Vec<u32>) -> usize {
        let rows = grid.rows();
        let cols = grid.cols();
        let mut sides = 0;
        let place = cell.row * cols + cell.col;
        let walls = self.walls.of(cell.row * cols + cell.col);
        found.clear();
        if let (Some(_), Some(edges)) = (&self.graph, &self.borders) {
            found.extend_from_slice(edges.of(place));
            return found.len();
        }
        let is_inside = (1..rows - 1).contains(&cell.row) && (1..cols - 1).contains(&cell.col);
        if is_inside && self.is_open(grid) && !self.has_links() {
            let steps = self.adjacency.steps(cell);
            found.extend(
                steps
                    .iter()
                    .map(|&(down, right)| place.wrapping_add_signed(down * cols as isize + right) as u32),
            );
            return if self.adjacency == Adjacency::Eight { 4 } else { steps.len() };
        }
        for (index, &step) in self.adjacency.steps(cell).iter().enumerate() {
            let Some(other) = self.moved(grid, cell, step).map(|other| other as u32) else { continue };
            // Only on so narrow a grid can two steps lead to one cell.
            let is_repeat = rows.min(cols) <= 2 && (other as usize == place || found.contains(&other));
            if !is_repeat && grid.at(other as usize).is_some() && walls.binary_search(&other).is_err() {
                found.push(other);
                sides += usize::from(index < 4 || self.adjacency != Adjacency::Eight);
            }
        }
        let adjacent = found.len();
        for &other in self.links.of(place) {
            if !found[..adjacent].contains(&other) && walls.binary_search(&other).is_err() {
                found.push(other);
            }
        }
        if found.len() > adjacent {
            found[sides..].rotate_left(adjacent - sides);
        }
        sides + found.len() - adjacent
    }
}

/// The pairs that join two cells of the grid.
fn paired(pairs: &[(Cell, Cell)], grid: &Grid, meter: &Meter) -> Result<Edges, Stop> {
    let place = |cell| grid.index_of(cell).filter(|&place| grid.at(place).is_some());
    let mut edges = Vec::new();
    for &(one, other) in pairs {
        edges.extend(
            place(one)
                .zip(place(other))
                .map(|(one, other)| Edge { ends: [one as u32, other as u32], weight: 1 }),
        );
        meter.spend(10)?;
    }
    Ok(Edges::new(grid.area(), &edges, meter)?.0)
}
