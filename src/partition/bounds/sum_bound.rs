//! Finds the cells of a slope that are hard to cover. A cell deep in a lowland is in few groups with a large enough sum, or in
//! none. A cell on a peak is in few groups with a small enough sum.
//!
//! ```text
//! 0 0 4     Groups have three cells and a sum of 6. The best group
//! 0 1 4     through the top left corner sums to 4, so there is no partition.
//! 1 4 4
//! ```
//!
//! A dynamic program bounds the best sum of a tree of cells that enters a cell from a given side. Its trees make no U-turns but
//! may overlap themselves, so it never underestimates: a state-space relaxation (Christofides, Mingozzi and Toth, 1981). For groups
//! of s cells it takes s² steps for each cell. Under that bound, branch and bound lists the few groups through the cells with the
//! worst prospects.

use std::iter;

use crate::partition::graph::{Bfs, Node};
use crate::partition::model::Problem;
use crate::runtime::{Budget, Footprint, Meter, Stop, Work, cost};

/// One more than the size of the largest group that the bound accepts.
const SIZES: usize = 32;

/// The bound lists the valid groups through the cells that look hardest to cover. It gives up if there are more than this many.
const MOST_CANDIDATES: usize = 30_000;

/// The measured work of one step of the dynamic program or of the listing is `STEP_WORK`, plus `SIZE_WORK` for each cell.
const STEP_WORK: Work = 20;
const SIZE_WORK: Work = 5;

/// Entry n is an upper bound on the sum of n cells. Floats hold these whole numbers exactly, and their maximum is one vector
/// instruction on every target.
type BestSums = [f32; SIZES];

const NO_CELLS: BestSums = {
    let mut best = [f32::NEG_INFINITY; SIZES];
    best[0] = 0.0;
    best
};

/// Whether this bound applies: groups are uniform and small, the map is a lattice with four neighbours, an `f32` holds every sum
/// exactly, and the tables fit the memory budget.
pub fn accepts(problem: &Problem, budget: &Budget) -> bool {
    problem.has_uniform_groups()
        && problem.hull.size.max < SIZES as u64
        && problem.graph.lattice().is_some_and(|lattice| !lattice.diagonal)
        && (1..1 << 19).contains(&problem.heaviest)
        && budget.has(
            problem.graph.len() as u64 * 6 * BestSums::BYTES as u64 + (MOST_CANDIDATES * SIZES * 20) as u64,
        )
}

/// Lists connected groups as [`Subsets`](crate::partition::model::subsets::Subsets) does, and prunes by an upper bound on the
/// sum. It tries the newest offer (a neighbour that the group may take next) first, so that lists of offers share their tails and
/// each gets its bound in one step. With a simpler bound, a benchmark's 18×18 grid of sloping values takes 90 times as long.
pub struct BoundedSubsets<'a> {
    problem: &'a Problem,
    size: usize,
    /// The value of each node. When looking for sums that are too high, it is the heaviest value minus the node's, so that the
    /// search always deals with sums that are too low.
    values: Vec<f32>,
    /// The least and the most that a group's entries in `values` may sum to.
    sums: (f32, f32),
    /// For each node and each direction of a step into it, upper bounds on the sum of a tree of cells that begins with that step.
    trees: Vec<[BestSums; 4]>,
    /// Whether each node is barred from being offered to the growing group: it is a wall, its groups were listed, or it is on
    /// offer.
    blocked: Vec<bool>,
    /// Linked lists of offers, which share their tails. Entry 0 is the end of every list.
    offers: Vec<Offer>,
    /// The nodes of the groups that have been listed, back to back.
    pub found: Vec<Node>,
}

struct Offer {
    node: Node,
    next: usize,
    /// For each number of cells, an upper bound on the sum that a group can add by growing from this offer and the later ones.
    best: BestSums,
}

impl<'a> BoundedSubsets<'a> {
    pub async fn new(problem: &'a Problem, is_lowland: bool, meter: &Meter) -> Result<Self, Stop> {
        let size = problem.hull.size.max;
        let sum = problem.hull.sum;
        let top = problem.heaviest;
        let value = |&value: &u32| if is_lowland { value } else { top - value } as f32;
        let upside_down = |sum: u64| (size * u64::from(top)).saturating_sub(sum) as f32;
        let mut subsets = Self {
            problem,
            size: size as usize,
            values: problem.values().iter().map(value).collect(),
            sums: if is_lowland {
                (sum.min as f32, sum.max as f32)
            } else {
                (upside_down(sum.max), upside_down(sum.min))
            },
            trees: meter.filled([NO_CELLS; 4], problem.graph.len())?,
            blocked: problem.graph.nodes().map(|node| !problem.graph.is_cell(node)).collect(),
            offers: Vec::new(),
            found: Vec::new(),
        };
        // For each node and axis, upper bounds on the joint sum of two trees of cells that leave the node in opposite directions.
        let mut pairs = meter.filled([NO_CELLS; 2], subsets.trees.len())?;
        for cells in 1..subsets.size {
            for node in problem.graph.cells() {
                let below = cells - 1;
                let mut sides = problem.graph.around(node);
                let sides: [Node; 4] = std::array::from_fn(|_| sides.next().unwrap_or(node));
                let branch = |direction: usize| &subsets.trees[sides[direction]][direction];
                pairs[node][0][below] = shared(branch(0), branch(2), below);
                pairs[node][1][below] = shared(branch(1), branch(3), below);
                let best =
                    [0, 1, 2, 3].map(|ahead| shared(branch(ahead), &pairs[node][1 - ahead % 2], below));
                for (tree, best) in subsets.trees[node].iter_mut().zip(best) {
                    tree[cells] = best + subsets.values[node];
                }
                meter.spend(STEP_WORK + SIZE_WORK * cells as Work)?;
            }
            meter.pause().await?;
        }
        Ok(subsets)
    }

    /// The `count` cells that look hardest to cover: the one with the lowest bound on its group's sum, and those nearest to it.
    pub fn worst_cells(&self, count: usize, meter: &Meter) -> Result<Vec<Node>, Stop> {
        let mut worst = (f32::INFINITY, Node::NONE);
        for node in self.problem.graph.cells() {
            let reach =
                self.trees[node].iter().map(|tree| tree[self.size - 1]).fold(f32::NEG_INFINITY, f32::max);
            if reach < worst.0 {
                worst = (reach, node);
            }
            meter.spend(cost::TOUCH)?;
        }
        let mut bfs = Bfs::new(self.problem.graph.len());
        bfs.start(worst.1);
        Ok(iter::from_fn(|| bfs.expand(|node| self.problem.graph.neighbours(node))).take(count).collect())
    }

    /// Appends the valid groups that hold `root` to `found`. Returns false if that takes `found` past `MOST_CANDIDATES` groups.
    pub async fn list(&mut self, root: Node, meter: &Meter) -> Result<bool, Stop> {
        self.blocked[root] = true;
        self.offers.clear();
        self.offers.push(Offer { node: root, next: 0, best: NO_CELLS });
        self.offers.push(Offer { node: root, next: 0, best: [f32::INFINITY; SIZES] });
        let mut group = vec![Node::NONE; self.size];
        // The stack of the search. For each cell being chosen: the next offer to try, the group's sum so far, and the length to
        // cut `offers` back to afterwards.
        let mut frames = vec![(1, 0.0, 2)];
        while let Some(&(offer, sum, kept)) = frames.last() {
            let depth = frames.len() - 1;
            let Offer { node, next, ref best } = self.offers[offer];
            if offer == 0 || sum + best[self.size - depth] < self.sums.0 {
                self.offers.drain(kept..).for_each(|offer| self.blocked[offer.node] = false);
                frames.pop();
                continue;
            }
            frames[depth].0 = next;
            group[depth] = node;
            let sum = sum + self.values[node];
            if sum <= self.sums.1 && depth + 1 < self.size {
                let kept = self.offers.len();
                frames.push((self.offer_around(node, next, self.size - depth - 1), sum, kept));
                meter.charge(cost::times(
                    self.offers.len() - kept,
                    STEP_WORK + cost::times(self.size - depth, SIZE_WORK),
                ));
            } else if (self.sums.0..=self.sums.1).contains(&sum)
                && self
                    .problem
                    .classes_of(&group, self.problem.amount_of(group.iter().copied()), meter)
                    .next()
                    .is_some()
            {
                self.found.extend(&group);
                if self.found.len() > MOST_CANDIDATES * self.size {
                    return Ok(false);
                }
            }
            meter.charge(STEP_WORK);
            if meter.is_due() {
                meter.pause().await?;
            }
        }
        Ok(true)
    }

    /// Puts the unblocked neighbours of `node` in front of the linked list of offers at `head`, and returns the new head.
    fn offer_around(&mut self, node: Node, mut head: usize, cells_left: usize) -> usize {
        for (direction, other) in self.problem.graph.around(node).enumerate() {
            if !std::mem::replace(&mut self.blocked[other], true) {
                let best = combined(&self.offers[head].best, &self.trees[other][direction], cells_left);
                self.offers.push(Offer { node: other, next: head, best });
                head = self.offers.len() - 1;
            }
        }
        head
    }
}

/// The larger of two floats. It is faster than `f32::max`, which has to handle NaN.
#[inline]
fn larger(one: f32, other: f32) -> f32 {
    if one > other { one } else { other }
}

/// The largest `one[i] + other[j]` with `i + j == cells`: the best sum if two branches of a tree have that many cells together.
#[inline]
fn shared(one: &BestSums, other: &BestSums, cells: usize) -> f32 {
    one[..=cells]
        .iter()
        .zip(other[..=cells].iter().rev())
        .fold(f32::NEG_INFINITY, |best, (one, other)| larger(best, one + other))
}

/// For each n up to `most`, the largest `one[i] + other[j]` with `i + j == n`.
#[inline]
fn combined(one: &BestSums, other: &BestSums, most: usize) -> BestSums {
    let mut best = [f32::NEG_INFINITY; SIZES];
    for (cells, &sum) in other[..=most].iter().enumerate() {
        for (best, &rest) in best[cells..=most].iter_mut().zip(one) {
            *best = larger(*best, sum + rest);
        }
    }
    best
}
