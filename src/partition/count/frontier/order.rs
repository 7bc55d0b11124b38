//! The order in which the cells are done, and how the frontier changes at each.
//!
//! The *frontier* is the cells that are done and have neighbours that are not. Each is in one of a few
//! *places*. Time grows exponentially with their number, which is the order's vertex separation.

use rustc_hash::FxHashMap;

use crate::partition::graph::{Bfs, CellGraph, Lattice, Node};
use crate::partition::model::Problem;
use crate::runtime::{Meter, Stop, Work};

/// Pieces and slots are numbered from 1, in four bits each.
pub const MOST_PLACES: usize = 15;

/// Rows allow pruning by planarity and symmetry, which is worth about this many places.
const LATTICE_BONUS: usize = 3;

/// The neighbours of one cell of the frontier that may come next.
const MOST_CANDIDATES: usize = 32;

/// What one node does to the frontier. Sets of places are bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Advance {
    /// The columns before and after. Frontiers of one column have their signatures in common.
    pub from: usize,
    pub to: usize,
    pub is_cell: bool,
    /// The node's place, its neighbours, and the places that are given up.
    pub place: usize,
    pub touching: u16,
    pub leaving: u16,
    /// Where the cell that had the node's place goes, if it stays.
    pub displaced_to: Option<usize>,
    /// Whether the rest of the grid is its own mirror image, so that mirrored signatures can be merged.
    pub may_mirror: bool,
}

#[derive(Default)]
pub struct SweepOrder {
    /// Each node in turn, with its entry in `advances`.
    pub steps: Vec<(Node, u32)>,
    pub advances: Vec<Advance>,
    pub columns: usize,
    pub places: usize,
    /// If the order is that of its rows. Then a column is one of the lattice.
    pub lattice: Option<Lattice>,
    /// By node: its place in `steps`.
    pub rank: Vec<u32>,
    numbers: FxHashMap<Advance, u32>,
}

impl SweepOrder {
    /// The better of two orders, unless both need too many places.
    pub fn of(problem: &Problem, meter: &Meter) -> Result<Option<Self>, Stop> {
        let graph = &problem.graph;
        let lattice = graph.lattice().filter(|lattice| places_of(*lattice) <= MOST_PLACES);
        let to_beat = lattice.map_or(MOST_PLACES, |lattice| places_of(lattice).saturating_sub(LATTICE_BONUS));
        if !graph.is_full_rectangle()
            && let Some(order) = Self::greedy(graph, to_beat, meter)?
        {
            return Ok(Some(order));
        }
        lattice.map(|lattice| Self::by_rows(problem, lattice, meter)).transpose()
    }

    /// The frontier is the last cell done in each column and, with eight neighbours, the corner cell `c`:
    ///
    /// ```text
    /// . . c 3 4      places 0 to 4 are the columns; the next cell goes under place 3
    /// 0 1 2 ?
    /// ```
    fn by_rows(problem: &Problem, lattice: Lattice, meter: &Meter) -> Result<Self, Stop> {
        let width = lattice.width;
        let is_symmetric = is_symmetric(problem, lattice, meter)?;
        let rank = vec![0; problem.graph.len()];
        let mut order = Self {
            columns: width,
            places: places_of(lattice),
            lattice: Some(lattice),
            rank,
            ..Self::default()
        };
        let corner = u16::from(lattice.diagonal) << width;
        for step in 0..lattice.height * width {
            let x = step % width;
            let node = lattice.node(step / width, step % width);
            let advance = Advance {
                from: x,
                to: (x + 1) % width,
                is_cell: problem.graph.is_cell(node),
                place: x,
                touching: 1 << x | 1 << x >> 1 | u16::from(lattice.diagonal) << (x + 1) | corner,
                leaving: 1 << x | corner,
                displaced_to: (lattice.diagonal && x + 1 < width).then_some(width),
                may_mirror: is_symmetric && x + 1 == width,
            };
            order.push(node, advance);
            meter.spend(30)?;
        }
        Ok(order)
    }

    /// Always takes the neighbour that leaves the smallest frontier. Of equals it takes the one with the least
    /// behind it, which gives a tree a frontier of logarithmic size.
    fn greedy(graph: &CellGraph, most_places: usize, meter: &Meter) -> Result<Option<Self>, Stop> {
        let (roots, behind) = subtree_sizes(graph, meter)?;
        let mut order = Self { rank: meter.filled(u32::MAX, graph.len())?, ..Self::default() };
        let mut roots = roots.into_iter();
        let mut columns = FxHashMap::from_iter([(0_u16, 0)]);
        // By place: its cell, that cell's neighbours that are not done, and how many at the start of its list are.
        let mut frontier = [(Node::NONE, 0, 0); MOST_PLACES];
        let mut taken = 0_u16;
        loop {
            let is_waiting = |node: &Node| order.rank[*node] == u32::MAX;
            for (node, _, passed) in frontier.iter_mut().filter(|entry| entry.1 > 0) {
                let is_done = |other: Node| !graph.is_cell(other) || !is_waiting(&other);
                while is_done(graph.arcs.nth(*node, *passed)) {
                    *passed += 1;
                }
            }
            let waiting = |node: Node| graph.neighbours(node).filter(is_waiting);
            let held = || (0..MOST_PLACES).filter(|place| taken >> place & 1 == 1);
            let touching = |node: Node| {
                held().filter(move |&place| graph.around(node).any(|other| other == frontier[place].0))
            };
            let score = |&node: &Node| {
                meter.charge(40);
                let freed = touching(node).filter(|&place| frontier[place].1 == 1).count() as isize;
                (isize::from(waiting(node).next().is_some()) - freed, behind[node])
            };
            // Round a hub, a look at all that wait would take quadratic time.
            let candidates = |place: usize| {
                let (node, _, passed) = frontier[place];
                let rest = (passed..graph.around(node).len()).map(move |index| graph.arcs.nth(node, index));
                rest.take(MOST_CANDIDATES).filter(|&other| graph.is_cell(other)).filter(is_waiting)
            };
            let next = held().flat_map(candidates).min_by_key(score);
            let Some(node) = next.or_else(|| roots.next()) else { break };
            let touching = touching(node).fold(0, |all, place| all | 1 << place);
            let degree = waiting(node).count();
            let mut leaving = 0;
            for place in held() {
                frontier[place].1 -= usize::from(touching >> place & 1);
                leaving |= u16::from(frontier[place].1 == 0) << place;
            }
            let from = columns[&taken];
            let place = (taken ^ leaving).trailing_ones() as usize;
            if place >= most_places {
                return Ok(None);
            }
            frontier[place] = (node, degree, 0);
            taken = (taken ^ leaving) | 1 << place;
            order.places = order.places.max(place + 1);
            let count = columns.len();
            let to = *columns.entry(taken).or_insert(count);
            order.push(
                node,
                Advance {
                    from,
                    to,
                    is_cell: true,
                    place,
                    touching,
                    leaving,
                    displaced_to: None,
                    may_mirror: false,
                },
            );
            meter.spend(100)?;
        }
        Ok(Some(Self { columns: columns.len(), ..order }))
    }

    fn push(&mut self, node: Node, advance: Advance) {
        let number = *self.numbers.entry(advance).or_insert_with(|| {
            self.advances.push(advance);
            self.advances.len() as u32 - 1
        });
        self.rank[node] = self.steps.len() as u32;
        self.steps.push((node, number));
    }
}

fn places_of(lattice: Lattice) -> usize {
    lattice.width + usize::from(lattice.diagonal)
}

/// A first cell of each island, and by node the size of its subtree in a breadth-first search from there.
fn subtree_sizes(graph: &CellGraph, meter: &Meter) -> Result<(Vec<Node>, Vec<u32>), Stop> {
    let mut bfs = Bfs::new(graph.len());
    let mut roots = Vec::new();
    let mut sizes = vec![0; graph.len()];
    let mut from_children = vec![0; graph.len()];
    for root in graph.nodes() {
        meter.spend(1)?;
        if graph.is_cell(root) && !bfs.has_reached(root) {
            roots.push(root);
            // A parent comes before its children, so it has no size of its own yet.
            for &node in bfs.flood(root, |node| graph.neighbours(node), meter)?.iter().rev() {
                sizes[node] = from_children[node] + 1;
                if let Some(parent) = graph.neighbours(node).find(|&other| sizes[other] == 0) {
                    from_children[parent] += sizes[node];
                }
                meter.spend(10)?;
            }
        }
    }
    Ok((roots, sizes))
}

/// Whether every row reads the same from both ends.
fn is_symmetric(problem: &Problem, lattice: Lattice, meter: &Meter) -> Result<bool, Stop> {
    let content = |node: Node| (problem.graph.is_cell(node), problem.values()[node]);
    for row in (0..lattice.height).map(|y| (0..lattice.width).map(move |x| lattice.node(y, x))) {
        meter.spend(4 * row.len() as Work)?;
        if !row.clone().map(content).eq(row.rev().map(content)) {
            return Ok(false);
        }
    }
    Ok(!problem.has_pins())
}
