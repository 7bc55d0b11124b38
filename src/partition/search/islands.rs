//! The islands of a map, for users: the largest one, and the shortest links that join them all.
//!
//! The links are a minimum spanning tree of the islands. How it is found depends on what a link's length means:
//!
//! | map | length | method |
//! |---|---|---|
//! | a grid | steps from neighbour to neighbour | [`GridJoiner`] |
//! | a graph with positions | straight distance | [`join_by_position`] |
//! | any other graph | difference between the nodes' numbers | [`join_by_number`], which only links to the largest island |

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::connectivity::Pieces;
use crate::partition::graph::{AnyMap, Bfs, GivenPlace, Map, Neighbourhood, NodeId, Place, Site, Topology};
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
        largest_piece(self, &self.neighbourhood(adjacency))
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
        let neighbourhood = self.neighbourhood(adjacency);
        // Only walls can rule out a bridge, and there are none.
        bridges(self, &neighbourhood).unwrap_or_default()
    }

    fn neighbourhood(&self, adjacency: Adjacency) -> Neighbourhood {
        Neighbourhood::unmetered(&AnyMap::Grid(self.clone()), &Topology { adjacency, ..Topology::default() })
    }
}

/// The two ends of a link, with the earlier place first.
type Ends = (Place, Place);

/// Which island each place is on, as links are added. An island is identified by its first place.
struct Archipelago<'a> {
    neighbourhood: &'a Neighbourhood,
    pieces: Pieces,
}

impl<'a> Archipelago<'a> {
    fn new(neighbourhood: &'a Neighbourhood) -> Self {
        let mut pieces = Pieces::apart(neighbourhood.map.values().len());
        let mut neighbours = Vec::new();
        for place in neighbourhood.map.places() {
            neighbourhood.neighbours(place, &mut neighbours);
            for other in &neighbours {
                pieces.join(place.index(), other.index());
            }
        }
        Self { neighbourhood, pieces }
    }

    fn island_of(&mut self, place: Place) -> Place {
        Place::new(self.pieces.first_of(place.index()))
    }

    /// Merges the islands of a link's two ends, and returns whether they were different islands.
    fn join(&mut self, (one, other): Ends) -> bool {
        self.pieces.join(one.index(), other.index())
    }

    fn islands(&mut self) -> Vec<Place> {
        self.neighbourhood.map.places().filter(|&place| self.island_of(place) == place).collect()
    }

    /// The island with the most places, and the first of those if there are several.
    fn largest(&mut self) -> Option<Place> {
        let map = &self.neighbourhood.map;
        let mut sizes = vec![0_u32; map.values().len()];
        for place in map.places() {
            sizes[self.island_of(place)] += 1;
        }
        map.places().min_by_key(|&island| Reverse(sizes[island]))
    }
}

fn ordered(one: Place, other: Place) -> Ends {
    (one.min(other), one.max(other))
}

pub fn largest_piece(grid: &Grid, neighbourhood: &Neighbourhood) -> Grid {
    let mut islands = Archipelago::new(neighbourhood);
    let largest = islands.largest();
    let kept = Grid::from_fn(grid.rows(), grid.cols(), |cell| {
        let place = neighbourhood.map.place(GivenPlace::Cell(cell))?;
        if Some(islands.island_of(place)) == largest { grid.get(cell) } else { None }
    });
    kept.expect("it has the shape of a grid").with_source(grid.source().clone())
}

/// The links that join all islands of `map`, which is the map of `neighbourhood`.
#[expect(clippy::type_complexity, reason = "a list of pairs, as `links` takes it")]
pub fn bridges<M: Map>(map: &M, neighbourhood: &Neighbourhood) -> Result<Vec<(M::Place, M::Place)>, Error> {
    match shortest_links(neighbourhood) {
        Ok(links) => {
            Ok(links.iter().map(|&(one, other)| (map.public_place(one), map.public_place(other))).collect())
        }
        Err(island) => Err(match neighbourhood.map.site(island) {
            Site::Cell(cell) => Error::NoBridge { cell },
            Site::Node(node) => Error::NoBridgeToNode { node },
        }),
    }
}

/// The shortest links that join all islands. The error is the first place of an island to which the user's walls forbid every
/// link.
fn shortest_links(neighbourhood: &Neighbourhood) -> Result<Vec<Ends>, Place> {
    let islands = &mut Archipelago::new(neighbourhood);
    if islands.islands().len() <= 1 {
        return Ok(Vec::new());
    }
    let links = match &neighbourhood.map {
        AnyMap::Grid(grid) => GridJoiner { grid, islands, bfs: Bfs::new(grid.area()) }.join(),
        AnyMap::Graph(graph) => match graph.positions() {
            Some(positions) => join_by_position(positions, islands),
            None => return join_by_number(islands),
        },
    };
    match islands.islands().get(1) {
        Some(&stranded) => Err(stranded),
        None => Ok(links),
    }
}

/// Links each smaller island to the largest one, by the pair of nodes whose numbers are nearest and that no wall parts. Files
/// tend to list neighbours near each other, so this is the best guess that a graph without positions offers.
fn join_by_number(islands: &mut Archipelago<'_>) -> Result<Vec<Ends>, Place> {
    let neighbourhood = islands.neighbourhood;
    let largest = islands.largest();
    let (mainland, mut others): (Vec<Place>, Vec<Place>) =
        neighbourhood.map.places().partition(|&place| Some(islands.island_of(place)) == largest);
    let mut island_of = |place| islands.island_of(place);
    others.sort_by_cached_key(|&place| island_of(place).index());
    let mut links = Vec::new();
    for island in others.chunk_by(|&one, &other| island_of(one) == island_of(other)) {
        let nearest = island.iter().flat_map(|&place| {
            let (below, above) = mainland.split_at(mainland.partition_point(|&other| other < place));
            let is_open = |&&other: &&Place| !neighbourhood.has_wall(place, other);
            let both = below.iter().rfind(is_open).into_iter().chain(above.iter().find(is_open));
            both.map(move |&other| ordered(place, other))
        });
        links.push(nearest.min_by_key(|&(one, other)| other.0 - one.0).ok_or(island[0])?);
    }
    Ok(links)
}

/// A possible link between cells on two islands of a grid. It sorts by its length in steps.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct IslandCrossing {
    steps: u32,
    from: Place,
    to: Place,
}

/// Joins the islands of a grid by Kruskal's algorithm.
///
/// One breadth-first search from all cells gives each hole its nearest cell. The shortest tree needs only the pairs of cells
/// whose areas then touch (Mehlhorn, 1988), so without walls the time is about linear in the grid.
///
/// ```text
/// A # # # B   ->   A a a b B      The areas of A and B touch, which gives a crossing of 4 steps.
/// ```
struct GridJoiner<'a, 'b> {
    grid: &'a Grid,
    islands: &'a mut Archipelago<'b>,
    bfs: Bfs,
}

impl GridJoiner<'_, '_> {
    /// The shortest links that join the grid's islands. Islands stay apart only if the user's walls forbid every link between
    /// them.
    fn join(mut self) -> Vec<Ends> {
        let neighbourhood = self.islands.neighbourhood;
        let mut crossings = self.crossings();
        let mut links = Vec::new();
        let count = self.islands.islands().len();
        // If the user's walls forbid every link in the heap, each cell in turn is tried as the start of a new link.
        let mut untried = neighbourhood.map.places();
        while links.len() + 1 < count {
            let Some(Reverse(IslandCrossing { from, to, .. })) = crossings.pop() else {
                let Some(place) = untried.next() else { break };
                crossings.extend(self.detour(place).map(Reverse));
                continue;
            };
            if self.islands.island_of(from) == self.islands.island_of(to) {
                continue;
            }
            if neighbourhood.has_wall(from, to) {
                crossings.extend([from, to].into_iter().filter_map(|end| self.detour(end)).map(Reverse));
            } else {
                self.islands.join((from, to));
                links.push(ordered(from, to));
                untried = neighbourhood.map.places();
            }
        }
        links
    }

    /// The possible links, with the shortest on top. Each hole is assigned to its nearest cell, and two cells on different
    /// islands give a link if they, or holes assigned to them, are neighbours.
    fn crossings(&mut self) -> BinaryHeap<Reverse<IslandCrossing>> {
        let neighbourhood = self.islands.neighbourhood;
        let mut queue: VecDeque<Place> = neighbourhood.map.places().collect();
        // For each place that has been reached, the nearest cell and the number of steps from it.
        let mut nearest = vec![None; self.grid.area()];
        for &place in &queue {
            nearest[place] = Some((place, 0));
        }
        let mut crossings = Vec::new();
        while let Some(place) = queue.pop_front() {
            let Some((from, steps)) = nearest[place] else { continue };
            for next in neighbourhood.steps_from(self.grid, place) {
                let (to, further) = *nearest[next].get_or_insert_with(|| {
                    queue.push_back(next);
                    (from, steps + 1)
                });
                if from < to && self.islands.island_of(from) != self.islands.island_of(to) {
                    crossings.push(Reverse(IslandCrossing { steps: steps + 1 + further, from, to }));
                }
            }
        }
        crossings.into()
    }

    /// The shortest link from a cell to another island that no wall rules out.
    fn detour(&mut self, from: Place) -> Option<IslandCrossing> {
        let Self { grid, islands, bfs } = self;
        let neighbourhood = islands.neighbourhood;
        // The nodes of this search are the grid's places, holes included.
        let steps = |node: NodeId| neighbourhood.steps_from(grid, Place(node.0)).map(|place| NodeId(place.0));
        bfs.clear();
        bfs.start(NodeId(from.0));
        while let Some(to) = bfs.expand(steps).map(|node| Place(node.0)) {
            let is_elsewhere =
                grid.at(to.index()).is_some() && islands.island_of(to) != islands.island_of(from);
            if is_elsewhere && !neighbourhood.has_wall(from, to) {
                return Some(IslandCrossing { steps: bfs.depth() as u32, from, to });
            }
        }
        None
    }
}

/// Joins the islands of a graph by Borůvka's algorithm with a k-d tree (Bentley and Friedman, 1978).
///
/// In each round every island takes its shortest link to another, which at least halves the number of islands. A search in the
/// tree skips each subtree that lies wholly on its own island. Islands stay apart only if walls rule out every link.
fn join_by_position(positions: &[[f64; 2]], islands: &mut Archipelago<'_>) -> Vec<Ends> {
    // Positions are scaled to at most 1, so that squared distances can't overflow.
    let reach = positions.iter().flatten().fold(f64::MIN_POSITIVE, |reach, axis| reach.max(axis.abs()));
    let mut tree: Vec<TreePoint> = Place::range(0..positions.len())
        .map(|place| TreePoint {
            place,
            at: positions[place].map(|axis| axis / reach),
            ..TreePoint::default()
        })
        .collect();
    arrange(&mut tree, 0);
    let mut links = Vec::new();
    loop {
        mark_islands(&mut tree, islands);
        let mut shortest = vec![StraightLink::NONE; tree.len()];
        for point in &tree {
            shorten(&mut shortest[point.island], point, &tree, islands.neighbourhood);
        }
        shortest.retain(|link| link.ends != StraightLink::NONE.ends);
        shortest.sort_by(|one, other| one.square.total_cmp(&other.square).then(one.ends.cmp(&other.ends)));
        let known = links.len();
        links.extend(shortest.iter().map(|link| link.ends).filter(|&ends| islands.join(ends)));
        if links.len() == known {
            return links;
        }
    }
}

/// A node in a k-d tree. The tree is a slice whose middle point is the root, and whose two halves are its subtrees. So the
/// functions on it recurse only once for each halving.
#[derive(Clone, Copy, Default)]
struct TreePoint {
    place: Place,
    at: [f64; 2],
    island: Place,
    /// The least and the greatest coordinates in this point's subtree.
    low: [f64; 2],
    high: [f64; 2],
    /// The island that this point's whole subtree lies on, or `Place::NONE` if it lies on several.
    shared_island: Place,
}

#[derive(Clone, Copy)]
struct StraightLink {
    /// The square of the distance between the ends.
    square: f64,
    ends: Ends,
}

impl StraightLink {
    const NONE: Self = Self { square: f64::INFINITY, ends: (Place::NONE, Place::NONE) };
}

/// Orders the points as a k-d tree whose root splits along `axis`, and notes the box around each subtree.
fn arrange(points: &mut [TreePoint], axis: usize) {
    if points.is_empty() {
        return;
    }
    points.sort_by(|one, other| one.at[axis].total_cmp(&other.at[axis]));
    let corner = |pick: fn(f64, f64) -> f64| {
        [0, 1].map(|axis| points.iter().map(|point| point.at[axis]).reduce(pick).unwrap_or(0.0))
    };
    let middle = points.len() / 2;
    points[middle] = TreePoint { low: corner(f64::min), high: corner(f64::max), ..points[middle] };
    arrange(&mut points[..middle], 1 - axis);
    arrange(&mut points[middle + 1..], 1 - axis);
}

/// Records in each point of a k-d tree the island that it is now on. Gives the island of the whole tree, `Place::NONE` if it lies
/// on several, or `None` if it is empty.
fn mark_islands(tree: &mut [TreePoint], islands: &mut Archipelago<'_>) -> Option<Place> {
    let middle = tree.len() / 2;
    let island = islands.island_of(tree.get(middle)?.place);
    let below = [mark_islands(&mut tree[..middle], islands), mark_islands(&mut tree[middle + 1..], islands)];
    let shared = if below.iter().flatten().all(|&other| other == island) { island } else { Place::NONE };
    tree[middle].island = island;
    tree[middle].shared_island = shared;
    Some(shared)
}

/// Replaces `best` by the shortest link from the point `from` to a point of the tree on another island, if that is shorter.
fn shorten(best: &mut StraightLink, from: &TreePoint, tree: &[TreePoint], neighbourhood: &Neighbourhood) {
    let middle = tree.len() / 2;
    let Some(root) = tree.get(middle) else { return };
    let square_to =
        |[x, y]: [f64; 2]| (x - from.at[0]) * (x - from.at[0]) + (y - from.at[1]) * (y - from.at[1]);
    let square_to_box =
        |root: &TreePoint| square_to([0, 1].map(|axis| from.at[axis].clamp(root.low[axis], root.high[axis])));
    if root.shared_island == from.island || square_to_box(root) >= best.square {
        return;
    }
    let square = square_to(root.at);
    if root.island != from.island && square < best.square && !neighbourhood.has_wall(from.place, root.place) {
        *best = StraightLink { square, ends: ordered(from.place, root.place) };
    }
    // The nearer subtree of the k-d tree is searched first, so that the other can often be skipped.
    let mut halves = [&tree[..middle], &tree[middle + 1..]];
    let [first, second] = halves.map(|half| half.get(half.len() / 2).map_or(f64::INFINITY, square_to_box));
    if second < first {
        halves.reverse();
    }
    for half in halves {
        shorten(best, from, half, neighbourhood);
    }
}
