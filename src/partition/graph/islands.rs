//! The islands of a map: the largest one, and the shortest links that join them all.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::{Bfs, Neighbourhood, Node, Topology, nearest};
use crate::connectivity::Pieces;
use crate::grid::Builder;
use crate::{Adjacency, Cell, Error, Grid};

impl Grid {
    /// The grid with every cell outside its largest connected piece turned into a hole. Rows and
    /// columns stay as they are. With a wrap, links or walls, use [`Search::largest_piece`](crate::Search::largest_piece).
    ///
    /// The largest piece has the most cells. Of several, it is the first in reading order.
    ///
    /// ```
    /// use equipart::{Adjacency, Grid};
    ///
    /// let grid: Grid = "9 # 1 / # 2 3".parse()?;
    /// assert_eq!(grid.largest_piece(Adjacency::Four), "# # 1 / # 2 3".parse()?);
    /// assert_eq!(grid.largest_piece(Adjacency::Eight), grid);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn largest_piece(&self, adjacency: Adjacency) -> Self {
        largest_piece(self, &Neighbourhood::unmetered(&Topology { adjacency, ..Topology::default() }, self))
    }

    /// [`Search::bridges`](crate::Search::bridges) for a search with no wrap, links or walls.
    ///
    /// ```
    /// use equipart::{Adjacency, Cell, Grid};
    ///
    /// let map: Grid = "1 1 # # 1 / 1 # # # #".parse()?;
    /// assert_eq!(map.bridges(Adjacency::Four), [(Cell::new(0, 1), Cell::new(0, 4))]);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn bridges(&self, adjacency: Adjacency) -> Vec<(Cell, Cell)> {
        let neighbourhood = Neighbourhood::unmetered(&Topology { adjacency, ..Topology::default() }, self);
        // Only walls can make it fail.
        bridges(self, &neighbourhood).unwrap_or_default()
    }
}

fn places(grid: &Grid) -> impl Iterator<Item = usize> {
    (0..grid.area()).filter(|&place| grid.at(place).is_some())
}

fn islands(grid: &Grid, neighbourhood: &Neighbourhood) -> Pieces {
    let mut islands = Pieces::apart(grid.area());
    let mut neighbours = Vec::new();
    for place in places(grid) {
        neighbourhood.neighbours(grid, Cell::at_index(place, grid.cols()), &mut neighbours);
        for &other in &neighbours {
            islands.join(place, other as usize);
        }
    }
    islands
}

pub fn largest_piece(grid: &Grid, neighbourhood: &Neighbourhood) -> Grid {
    let mut islands = islands(grid, neighbourhood);
    let mut sizes = vec![0_u32; grid.area()];
    for place in places(grid) {
        sizes[islands.first_of(place)] += 1;
    }
    let largest = places(grid).min_by_key(|&first| Reverse(sizes[first]));
    let mut kept = Builder::with_capacity(grid.area());
    let built = (0..grid.area())
        .try_for_each(|place| kept.push(grid.at(place).filter(|_| Some(islands.first_of(place)) == largest)))
        .and_then(|()| kept.finish(grid.cols()));
    built.expect("it has the shape of a grid").with_source(grid.source().clone())
}

/// A possible link. The shortest is the greatest.
type Crossing = Reverse<(u32, usize, usize)>;

pub fn bridges(grid: &Grid, neighbourhood: &Neighbourhood) -> Result<Vec<(Cell, Cell)>, Error> {
    let mut islands = islands(grid, neighbourhood);
    let later_island =
        |islands: &mut Pieces| places(grid).filter(|&place| islands.first_of(place) == place).nth(1);
    let links = match &neighbourhood.graph {
        _ if later_island(&mut islands).is_none() => Vec::new(),
        Some(graph) => {
            nearest::join(graph.positions().ok_or(Error::NoPositions)?, neighbourhood, &mut islands)
        }
        None => Joiner { grid, neighbourhood, islands: &mut islands, bfs: Bfs::new(grid.area()) }.join(),
    };
    let cell = |place| Cell::at_index(place, grid.cols());
    match later_island(&mut islands) {
        Some(place) => Err(Error::NoBridge { cell: cell(place) }),
        None => Ok(links.into_iter().map(|(one, other)| (cell(one), cell(other))).collect()),
    }
}

struct Joiner<'a> {
    grid: &'a Grid,
    neighbourhood: &'a Neighbourhood,
    islands: &'a mut Pieces,
    bfs: Bfs,
}

impl Joiner<'_> {
    /// Kruskal's algorithm. Islands stay apart only if walls rule out every link.
    fn join(mut self) -> Vec<(usize, usize)> {
        let mut crossings = self.crossings();
        let mut links = Vec::new();
        let count = places(self.grid).filter(|&place| self.islands.first_of(place) == place).count();
        // The cells to look for a detour from, once those beside the walls have none.
        let mut others = places(self.grid);
        while links.len() + 1 < count {
            let Some(Reverse((_, one, other))) = crossings.pop() else {
                let Some(place) = others.next() else { break };
                crossings.extend(self.detour(place));
                continue;
            };
            if self.islands.first_of(one) == self.islands.first_of(other) {
                continue;
            }
            if self.neighbourhood.has_wall(one, other) {
                crossings.extend([one, other].into_iter().filter_map(|end| self.detour(end)));
            } else {
                self.islands.join(one, other);
                links.push((one.min(other), one.max(other)));
                others = places(self.grid);
            }
        }
        links
    }

    /// The pairs of cells whose Voronoi regions touch. The shortest tree lies among them (Mehlhorn, 1988).
    fn crossings(&mut self) -> BinaryHeap<Crossing> {
        let Self { grid, neighbourhood, islands, .. } = self;
        // By place: the nearest cell, and the steps from it.
        let mut nearest: Vec<_> =
            (0..grid.area()).map(|place| grid.at(place).map(|_| (place as u32, 0))).collect();
        let mut queue = places(grid).collect::<VecDeque<_>>();
        let mut crossings = Vec::new();
        while let Some(place) = queue.pop_front() {
            let Some((shore, distance)) = nearest[place] else { continue };
            for other in neighbourhood.steps_from(grid, Cell::at_index(place, grid.cols())) {
                let (far_shore, far_distance) = *nearest[other].get_or_insert_with(|| {
                    queue.push_back(other);
                    (shore, distance + 1)
                });
                let one = shore as usize;
                let other = far_shore as usize;
                if one < other && islands.first_of(one) != islands.first_of(other) {
                    crossings.push(Reverse((distance + 1 + far_distance, one, other)));
                }
            }
        }
        crossings.into()
    }

    /// The shortest link from a cell to another island that no wall rules out.
    fn detour(&mut self, from: usize) -> Option<Crossing> {
        let Self { grid, neighbourhood, islands, bfs } = self;
        bfs.clear();
        bfs.start(Node::new(from));
        let steps = |node: Node| {
            neighbourhood.steps_from(grid, Cell::at_index(node.index(), grid.cols())).map(Node::new)
        };
        while let Some(place) = bfs.expand(steps).map(Node::index) {
            let is_elsewhere = grid.at(place).is_some() && islands.first_of(place) != islands.first_of(from);
            if is_elsewhere && !neighbourhood.has_wall(from, place) {
                return Some(Reverse((bfs.depth() as u32, from, place)));
            }
        }
        None
    }
}
