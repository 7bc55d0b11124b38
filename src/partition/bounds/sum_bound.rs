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

/// The listing gives up at this many groups, since the cells are then not hard to cover after all.
const MOST_CANDIDATES: usize = 30_000;

/// The measured work of one step of the program or of the search, and what each cell of a tree adds to that.
const STEP_WORK: Work = 20;
const SIZE_WORK: Work = 5;

/// The best sum for each number of cells. Floats hold these whole numbers exactly, and their maximum
/// is one vector instruction on every target.
type BestSums = [f32; SIZES];

const NO_CELLS: BestSums = {
    let mut best = [f32::NEG_INFINITY; SIZES];
    best[0] = 0.0;
    best
};

/// Whether groups are uniform and small, on a lattice with four neighbours, with sums that floats hold exactly.
pub fn accepts(problem: &Problem, budget: &Budget) -> bool {
    problem.has_uniform_groups()
        && problem.hull.size.max < SIZES as u64
        && problem.graph.lattice().is_some_and(|lattice| !lattice.diagonal)
        && (1..1 << 19).contains(&problem.heaviest)
        && budget.has(
            problem.graph.len() as u64 * 6 * BestSums::BYTES as u64 + (MOST_CANDIDATES * SIZES * 20) as u64,
        )
}

/// Lists groups as [`Subsets`](crate::partition::model::subsets::Subsets) does, but takes the latest offer
/// first, so that lists of offers share their tails and each gets its bound in one step. With a plain
/// bound, the ladder's 18×18 slope takes 90 times as long, and its 26×26 one is not decided.
pub struct BoundedSubsets<'a> {
    problem: &'a Problem,
    size: usize,
    /// The value of each node. For a peak each is taken from the heaviest value, so that there too the sums fall short.
    values: Vec<f32>,
    /// The least and the most that a group may sum to, in those values.
    sums: (f32, f32),
    /// For each node, and each direction of a step into it, the best sums of the trees that begin with that step.
    trees: Vec<[BestSums; 4]>,
    /// Whether each node is a wall, an earlier root, or already offered.
    blocked: Vec<bool>,
    /// Linked lists of offers, which share their tails. Entry 0 is the end of every list.
    offers: Vec<Offer>,
    /// The nodes of the groups that have been listed, back to back.
    pub found: Vec<Node>,
}

struct Offer {
    node: Node,
    next: usize,
    /// What trees from this offer and those after it can add together.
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
        // For each node and axis, the best sums of two trees that leave the node in opposite directions along that axis.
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

    /// The cell whose best tree has the lowest sum, and the cells nearest to it: `count` in all.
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

    /// Adds the groups through `root`, and returns whether they were few enough.
    pub async fn list(&mut self, root: Node, meter: &Meter) -> Result<bool, Stop> {
        self.blocked[root] = true;
        self.offers.clear();
        self.offers.push(Offer { node: root, next: 0, best: NO_CELLS });
        self.offers.push(Offer { node: root, next: 0, best: [f32::INFINITY; SIZES] });
        let mut group = vec![Node::NONE; self.size];
        // For each cell being chosen: the next offer, the sum so far, and the offers that were there before.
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

    /// Puts the new neighbours of `node` before the list at `head`, and returns the new head.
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

/// A plain comparison, because `f32::max` pays for handling NaN.
#[inline]
fn larger(one: f32, other: f32) -> f32 {
    if one > other { one } else { other }
}

/// The best way to share exactly `cells` between two parts.
#[inline]
fn shared(one: &BestSums, other: &BestSums, cells: usize) -> f32 {
    one[..=cells]
        .iter()
        .zip(other[..=cells].iter().rev())
        .fold(f32::NEG_INFINITY, |best, (one, other)| larger(best, one + other))
}

/// [`shared`] for every number of cells up to `most`.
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
