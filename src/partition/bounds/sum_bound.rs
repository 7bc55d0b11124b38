//! Finds the cells of a slope that are hard to cover, and lists the few groups through them.
//!
//! # Idea
//!
//! A cell deep in a lowland is in few groups with a large enough sum, or in none. A cell on a peak is in few groups with a small
//! enough sum, which is the same case with the values turned upside down. So is a group that needs many cells of one value,
//! if those count as 1 and all others as 0.
//!
//! A dynamic program bounds the best sum of a tree of cells that enters a cell from a given neighbour. Its trees make no U-turns
//! but may overlap themselves: a state-space relaxation (Christofides, Mingozzi and Toth, 1981). Under that bound, branch and bound
//! lists the groups through the cells with the worst prospects. Those groups are long and thin, and often cut the map in two. One
//! is dropped if whole groups can't fill a piece that it cuts off.
//!
//! # Example
//!
//! ```text
//! 0 0 4     Groups have three cells and a sum of 6. The best group
//! 0 1 4     through the top left corner sums to 4, so there is no partition.
//! 1 4 4
//! ```
//!
//! # Invariant
//!
//! Every connected set has a spanning tree, and that is among the trees of the dynamic program. So no bound is too low, and the
//! listing misses no group that a partition could use.
//!
//! # Cost
//!
//! For groups of s cells, the bounds take about s² steps for each arc. The listing is exponential at worst, and gives up at a limit.

use std::ops::{Index, IndexMut};

use crate::partition::graph::{MultiBfs, NodeId};
use crate::partition::model::{Candidates, Problem};
use crate::partition::rules::Amount;
use crate::rows::Rows;
use crate::runtime::{Budget, Meter, Stop, Work, cost};

/// The most cells in a group, and the most neighbours of a cell, that the bound accepts. Its work is quadratic in both.
const LARGEST: u64 = 128;
const MOST_NEIGHBOURS: usize = 32;

/// No group's values may add up to this much. A bound can then be added to [`NO_TREE`] or to another bound without overflow.
const SUM_LIMIT: u64 = 1 << 28;

/// The bound on the sum of more cells than can be reached. It stays negative when a group's values are added to it.
const NO_TREE: i32 = -2 * SUM_LIMIT as i32;

/// The most groups for which the listing has memory.
pub const MOST_GROUPS: usize = 30_000;

/// The bytes for each node, and for each cell of a listed group, with their shares of the exact cover search.
const BYTES_PER_NODE: u64 = 100;
const BYTES_PER_ENTRY: u64 = 20;

/// The measured work of one step of the dynamic program or of the listing is `STEP_WORK`, plus `SIZE_WORK` for each cell of a
/// group.
const STEP_WORK: Work = 20;
const SIZE_WORK: Work = 5;

/// The search for pieces that a group cuts off ends after this many cells for each cell of the group. `FLOOD_WORK` is the
/// measured work for each.
const FLOOD_PER_CELL: usize = 32;
const FLOOD_WORK: Work = 15;

/// Whether this bound applies: groups are uniform and not too large, no cell is a hub, sums fit 32 bits, and the tables fit the
/// memory budget.
pub fn accepts(problem: &Problem, budget: &Budget) -> bool {
    let graph = &problem.graph;
    let size = problem.hull.size.max;
    // There are two sets of bounds, for sums that are too low and too high, and two more tables while the second set is computed.
    let bytes = || {
        let rows = 4 * graph.edge_ends() as u64 + 2 * size * graph.max_degree() as u64;
        rows * 4 * (size + 4)
            + BYTES_PER_NODE * graph.len() as u64
            + MOST_GROUPS as u64 * size * BYTES_PER_ENTRY
    };
    problem.has_uniform_groups()
        && size <= LARGEST
        && graph.max_degree() <= MOST_NEIGHBOURS
        && (1..SUM_LIMIT).contains(&(size * u64::from(problem.heaviest)))
        && budget.has(bytes())
}

/// About the work of [`BoundedSubsets::new`].
pub fn setup_cost(problem: &Problem) -> Work {
    let size = problem.hull.size.max.min(LARGEST);
    problem.graph.edge_ends() as Work * size * arc_work(size as usize / 2)
}

/// The measured work of the dynamic program for one arc and trees of this many cells.
fn arc_work(cells: usize) -> Work {
    STEP_WORK + cells as Work
}

/// What a group needs but can hardly get in some part of the map. The listing of groups prunes by it.
#[derive(Debug, Clone, Copy)]
pub enum Scarcity {
    /// A sum that is high enough, in an area of low values.
    HighSum,
    /// A sum that is low enough, in an area of high values.
    LowSum,
    /// At least `count` cells with this value.
    Cells { value: u32, count: u64 },
}

impl Scarcity {
    /// What a cell with this value adds towards the group's need: for a high sum, for a low sum, or for cells of one value. More
    /// is always better.
    fn worth(self, value: u32, problem: &Problem) -> i32 {
        match self {
            Self::HighSum => value as i32,
            Self::LowSum => (problem.heaviest - value) as i32,
            Self::Cells { value: wanted, .. } => i32::from(value == wanted),
        }
    }

    /// The range in which the `worth` of a valid group's cells, added up, must lie.
    fn window(self, problem: &Problem) -> (i32, i32) {
        let full = problem.hull.size.max * u64::from(problem.heaviest);
        let least = problem.hull.sum.min.min(full) as i32;
        let most = problem.hull.sum.max.min(full) as i32;
        match self {
            Self::HighSum => (least, most),
            Self::LowSum => (full as i32 - most, full as i32 - least),
            Self::Cells { count, .. } => (count as i32, i32::MAX),
        }
    }
}

/// A listing of groups gives up beyond this many groups or this much work, counted over all the cells that it starts from.
#[derive(Debug, Clone, Copy)]
pub struct Limit {
    pub groups: usize,
    pub work: Work,
}

/// Rows of bounds. Entry n of a row is an upper bound on the sum of n cells.
struct Bounds {
    width: usize,
    sums: Vec<i32>,
}

/// The row of bounds where there are no cells to take.
const NO_CELLS: &[i32] = &[0];

impl Bounds {
    /// Rows for up to `size` cells, in which no cell can be taken yet.
    fn new(rows: usize, size: usize, meter: &Meter) -> Result<Self, Stop> {
        let mut bounds = Self { width: size + 1, sums: meter.filled(NO_TREE, rows * (size + 1))? };
        meter.for_each(0..rows, cost::TOUCH, |row| bounds[row][0] = 0)?;
        Ok(bounds)
    }

    /// Sets entry n of `row`, for each n up to `most`, to the highest sum from splitting n cells between two rows of bounds:
    /// `branch`, and the earlier row `rest`.
    #[inline]
    fn combine(&mut self, row: usize, rest: usize, branch: &[i32], most: usize) {
        let (earlier, later) = self.sums.split_at_mut(row * self.width);
        let rest = &earlier[rest * self.width..][..=most];
        let best = &mut later[..=most];
        best.copy_from_slice(rest);
        for (cells, &sum) in branch[..=most].iter().enumerate().skip(1) {
            for (best, &rest) in best[cells..].iter_mut().zip(rest) {
                *best = (*best).max(sum + rest);
            }
        }
    }
}

impl Index<usize> for Bounds {
    type Output = [i32];

    #[inline]
    fn index(&self, row: usize) -> &[i32] {
        &self.sums[row * self.width..][..self.width]
    }
}

impl IndexMut<usize> for Bounds {
    #[inline]
    fn index_mut(&mut self, row: usize) -> &mut [i32] {
        &mut self.sums[row * self.width..][..self.width]
    }
}

/// The largest `one[i] + other[j]` with `i + j == cells`: the best sum if two branches of a tree have that many cells together.
#[inline]
fn shared(one: &[i32], other: &[i32], cells: usize) -> i32 {
    let one = &one[..one.len().min(cells + 1)];
    let other = &other[..other.len().min(cells + 1)];
    if one.len() + other.len() <= cells + 1 {
        return NO_TREE;
    }
    let pairs = one[cells + 1 - other.len()..].iter().zip(other[cells + 1 - one.len()..].iter().rev());
    pairs.fold(NO_TREE, |best, (one, other)| best.max(one + other))
}

/// Upper bounds on the sums of trees of cells.
struct Trees {
    /// For each node, a *door* to each of its neighbours: the neighbour, and the index among all doors of the one that leads back.
    doors: Rows<(NodeId, u32)>,
    /// For each door (an arc out of a node), upper bounds on the sum of a tree of cells that is rooted at the node and does not
    /// use that arc.
    entering: Bounds,
    /// For each cell, a bound on the sum of a whole group that holds it.
    prospects: Vec<i32>,
}

impl Trees {
    async fn new(problem: &Problem, is_taken: &[bool], values: &[i32], meter: &Meter) -> Result<Self, Stop> {
        let size = problem.hull.size.max as usize;
        let doors = doors(problem, is_taken, meter).await?;
        let count = doors.items().len();
        let mut entering = Bounds::new(count, size, meter)?;
        // For each door (an arc out of a node), bounds on the sum of the trees behind it and the node's earlier arcs together
        // (`up_to`), and likewise for it and the later arcs.
        let mut up_to = Bounds::new(count, size, meter)?;
        let mut onwards = Bounds::new(count, size, meter)?;
        let mut prospects = meter.filled(NO_TREE, values.len())?;
        for cells in 0..size {
            for node in problem.graph.cells() {
                let span = doors.span(node.index());
                let behind = |door: usize| &entering[doors.items()[door].1 as usize];
                for door in span.clone() {
                    let earlier = if door > span.start { &up_to[door - 1] } else { NO_CELLS };
                    up_to[door][cells] = shared(earlier, behind(door), cells);
                }
                for door in span.clone().skip(1).rev() {
                    let later = if door + 1 < span.end { &onwards[door + 1] } else { NO_CELLS };
                    onwards[door][cells] = shared(later, behind(door), cells);
                }
                for door in span.clone() {
                    let earlier = if door > span.start { &up_to[door - 1] } else { NO_CELLS };
                    let later = if door + 1 < span.end { &onwards[door + 1] } else { NO_CELLS };
                    entering[door][cells + 1] = values[node] + shared(earlier, later, cells);
                }
                let around = if span.is_empty() { NO_CELLS } else { &up_to[span.end - 1] };
                prospects[node] = values[node] + around.get(cells).unwrap_or(&NO_TREE);
                meter.charge(cost::TOUCH + cost::times(span.len(), arc_work(cells)));
                if meter.is_due() {
                    meter.pause().await?;
                }
            }
        }
        Ok(Self { doors, entering, prospects })
    }
}

/// For each node, its neighbours, without the cells that are taken. Each comes with the index, among the entries of all rows, of
/// the entry that leads back.
async fn doors(problem: &Problem, is_taken: &[bool], meter: &Meter) -> Result<Rows<(NodeId, u32)>, Stop> {
    let graph = &problem.graph;
    let mut doors = Rows::with_capacity(graph.len(), graph.edge_ends());
    meter.for_each(graph.nodes(), cost::edges(graph.neighbour_degree()), |node| {
        if graph.is_cell(node) && !is_taken[node] {
            graph.neighbours(node).filter(|&other| !is_taken[other]).for_each(|other| doors.push((other, 0)));
        }
        doors.end_row();
    })?;
    for node in graph.cells() {
        for rank in 0..doors[node.index()].len() {
            let other = doors[node.index()][rank].0;
            let mut returns = doors.span(other.index());
            meter.charge(cost::edges(returns.len()));
            let back = returns.find(|&door| doors.items()[door].0 == node).expect("neighbours are mutual");
            doors[node.index()][rank].1 = back as u32;
        }
        meter.pause().await?;
    }
    Ok(doors)
}

/// Lists connected groups as [`Subsets`](crate::partition::model::subsets::Subsets) does, and prunes by an upper bound on the
/// sum. It tries the newest offer (a neighbour that the group may take next) first, so that lists of offers share their tails and
/// each gets its bound in one step. With a simpler bound, a benchmark's 18×18 grid of sloping values takes 90 times as long.
pub struct BoundedSubsets<'a> {
    problem: &'a Problem,
    size: usize,
    /// Each node's `Scarcity::worth`: its value, restated so that the search always deals with sums that are too low.
    values: Vec<i32>,
    /// The least and the most that a group's entries in `values` may sum to.
    least: i32,
    most: i32,
    trees: Trees,
    /// Whether each node is barred from being offered to the growing group: it is taken, its groups were listed, or it is on
    /// offer.
    blocked: Vec<bool>,
    /// Linked lists of offers, which share their tails. Entry 0 is the end of every list.
    offers: Vec<Offer>,
    /// For each offer, bounds on the sum that a group can add by growing from it and the rest of its list.
    gains: Bounds,
    /// Whether each node is in the group that is being tested for cutting pieces off.
    is_member: Vec<bool>,
    floods: MultiBfs,
    /// The work of listing so far.
    work: Work,
    /// The groups that have been listed.
    pub found: Candidates,
    /// Whether the listing has met a valid group, even one that it dropped for cutting off cells that no groups can fill.
    pub has_valid_group: bool,
}

#[derive(Clone, Copy)]
struct Offer {
    node: NodeId,
    next: usize,
}

/// The choice of one cell of the growing group.
#[derive(Clone, Copy)]
struct CellChoice {
    /// The next offer to try.
    offer: usize,
    /// The sum of the cells that were chosen before.
    sum: i32,
    /// The length of the list of offers before the previous cell's neighbours were added to it.
    older_offers: usize,
}

impl<'a> BoundedSubsets<'a> {
    /// Prepares to list groups among the cells that are not taken.
    pub async fn new(
        problem: &'a Problem,
        is_taken: &[bool],
        scarcity: Scarcity,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let size = problem.hull.size.max as usize;
        let (least, most) = scarcity.window(problem);
        let mut values = meter.filled(0, is_taken.len())?;
        meter.for_each(problem.graph.cells(), cost::SCAN, |node| {
            values[node] = scarcity.worth(problem.values()[node], problem);
        })?;
        Ok(Self {
            problem,
            size,
            least,
            most,
            trees: Trees::new(problem, is_taken, &values, meter).await?,
            blocked: is_taken.to_vec(),
            offers: Vec::new(),
            gains: Bounds::new(2 + size * problem.graph.max_degree(), size, meter)?,
            is_member: vec![false; values.len()],
            floods: MultiBfs::new(values.len()),
            work: 0,
            values,
            found: Candidates::default(),
            has_valid_group: false,
        })
    }

    /// The `count` cells that look hardest to cover, hardest first. Each is paired with its *slack*: the most by which its
    /// group's sum can pass the least that is allowed.
    pub fn hardest_cells(&self, count: usize, meter: &Meter) -> Result<Vec<(i32, NodeId)>, Stop> {
        let mut hardest = Vec::new();
        meter.for_each(
            self.problem.graph.cells().filter(|&node| !self.blocked[node]),
            cost::VISIT,
            |node| {
                let entry = (self.trees.prospects[node] - self.least, node);
                hardest.insert(hardest.partition_point(|&harder| harder < entry), entry);
                hardest.truncate(count);
            },
        )?;
        Ok(hardest)
    }

    /// Adds the groups that hold `root` and no earlier root to `found`. Returns false if it gave up, after which nothing more may
    /// be listed.
    pub async fn list(&mut self, root: NodeId, limit: Limit, meter: &Meter) -> Result<bool, Stop> {
        meter.charge(cost::ALLOCATION);
        self.blocked[root] = true;
        self.offers = vec![Offer { node: root, next: 0 }; 2];
        self.gains[1][self.size] = self.trees.prospects[root];
        let mut group = vec![NodeId::NONE; self.size];
        let mut choices = vec![CellChoice { offer: 1, sum: 0, older_offers: 2 }];
        while !choices.is_empty() {
            let before = meter.total();
            while !choices.is_empty() && !meter.is_due() {
                self.step(&mut choices, &mut group, meter);
            }
            self.work += meter.total() - before;
            if self.found.len() > limit.groups || self.work > limit.work {
                return Ok(false);
            }
            meter.pause().await?;
        }
        Ok(true)
    }

    /// Tries the next offer of the last choice, or drops that choice if its remaining offers can't bring the sum high enough.
    #[inline]
    fn step(&mut self, choices: &mut Vec<CellChoice>, group: &mut [NodeId], meter: &Meter) {
        let depth = choices.len() - 1;
        let CellChoice { offer, sum, older_offers } = choices[depth];
        if sum + self.gains[offer][self.size - depth] < self.least {
            self.offers.drain(older_offers..).for_each(|offer| self.blocked[offer.node] = false);
            choices.pop();
            return;
        }
        meter.charge(STEP_WORK);
        let Offer { node, next } = self.offers[offer];
        choices[depth].offer = next;
        group[depth] = node;
        let sum = sum + self.values[node];
        let cells_left = self.size - depth - 1;
        if sum <= self.most && cells_left > 0 {
            let older_offers = self.offers.len();
            choices.push(CellChoice {
                offer: self.offer_around(node, next, cells_left, meter),
                sum,
                older_offers,
            });
        } else if (self.least..=self.most).contains(&sum) {
            let amount = self.problem.amount_of(group.iter().copied());
            if self.problem.classes_of(group, amount, meter).next().is_some() {
                self.has_valid_group = true;
                if !self.strands_cells(group, meter) {
                    self.found.push(group);
                }
            }
        }
    }

    /// Puts the unblocked neighbours of `node` in front of the linked list of offers at `head`, and returns the new head.
    fn offer_around(&mut self, node: NodeId, mut head: usize, cells_left: usize, meter: &Meter) -> usize {
        for &(other, back) in &self.trees.doors[node.index()] {
            if !std::mem::replace(&mut self.blocked[other], true) {
                let offer = self.offers.len();
                self.offers.push(Offer { node: other, next: head });
                self.gains.combine(offer, head, &self.trees.entering[back as usize], cells_left);
                head = offer;
                meter.charge(STEP_WORK + cost::times(cells_left, SIZE_WORK + cells_left as Work / 8));
            }
        }
        head
    }

    /// Whether `group` cuts off a piece of the map whose size and sum are not those of a whole number of groups.
    fn strands_cells(&mut self, group: &[NodeId], meter: &Meter) -> bool {
        let Self { problem, trees, is_member, floods, .. } = self;
        for &node in group {
            is_member[node] = true;
        }
        let free_neighbours = |node: NodeId| {
            trees.doors[node.index()].iter().map(|&(other, _)| other).filter(|&other| !is_member[other])
        };
        let seeds = group.iter().flat_map(|&node| free_neighbours(node));
        floods.spread(seeds, FLOOD_PER_CELL * group.len(), free_neighbours);
        for &node in group {
            is_member[node] = false;
        }
        let flood_work = FLOOD_WORK * problem.graph.neighbour_degree().max(4) as Work / 4;
        meter.charge(cost::times(group.len() + floods.reached(), flood_work));
        floods.pieces().any(|piece| {
            let Amount { size, sum } = problem.amount_of(piece);
            let groups = size / group.len() as u64;
            !size.is_multiple_of(group.len() as u64)
                || sum < problem.hull.sum.min.saturating_mul(groups)
                || sum > problem.hull.sum.max.saturating_mul(groups)
        })
    }
}
