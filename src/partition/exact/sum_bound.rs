//! For slopes: a cell deep in a lowland can't reach enough value, or one on a peak little enough.
//!
//! A dynamic program bounds the best sum of a tree of cells that enters a cell from a given side. Its
//! trees make no U-turns but may overlap themselves, so it never underestimates. Under that bound, the
//! few groups through the most hopeless cells are listed, and those cells alone must then be covered.

use std::sync::Arc;

use super::cover::{self, Candidates};
use crate::Adjacency;
use crate::partition::model::Problem;
use crate::partition::result::Cause;
use crate::partition::runtime::{Meter, Work};

/// One more than the largest group.
const SIZES: usize = 32;

/// After listing the groups of this many cells, the engine tries to cover them.
const STAGES: [usize; 7] = [1, 3, 6, 10, 15, 21, 28];

/// With more groups, the cells are not hopeless after all.
const MOST_CANDIDATES: usize = 30_000;

/// The best sum for each number of cells. Floats hold these whole numbers exactly, and their maximum
/// is one vector instruction on every target.
type Best = [f32; SIZES];

const NO_CELLS: Best = {
    let mut best = [f32::NEG_INFINITY; SIZES];
    best[0] = 0.0;
    best
};

pub fn applies(problem: &Problem, memory: usize) -> bool {
    cover::has_uniform_groups(problem)
        && problem.hull.size.max < SIZES as u64
        && problem.adjacency == Adjacency::Four
        && (1..1 << 19).contains(&problem.heaviest)
        && problem.layout.site_count() * 6 * size_of::<Best>() + MOST_CANDIDATES * SIZES * 20 <= memory
}

/// A proof that there is no partition, if this engine can find one.
pub async fn refute(problem: &Arc<Problem>, meter: &Meter) -> Option<Cause> {
    for is_lowland in [true, false] {
        let mut lister = Lister::new(problem, is_lowland, meter).await;
        let roots = lister.hopeless_cells(meter).await;
        for (index, &root) in roots.iter().enumerate() {
            if !lister.list(root, meter).await {
                break;
            }
            if lister.found.is_empty() {
                return Some(Cause::Uncoverable { cell: problem.layout.cell_of(root) });
            }
            if STAGES.contains(&(index + 1)) {
                let candidates = Candidates { size: lister.size, sites: lister.found.clone() };
                if cover::refutes_part(problem, candidates, &roots[..=index], meter).await {
                    return Some(Cause::Crowded {
                        cell: problem.layout.cell_of(roots[0]),
                        cells: index as u64 + 1,
                    });
                }
            }
        }
    }
    None
}

struct Lister<'a> {
    problem: &'a Problem,
    size: usize,
    /// By site. On a peak, values are turned upside down, so that there too the trouble is too little.
    values: Vec<f32>,
    /// The least and the most that a group may sum to, in those values.
    sums: (f32, f32),
    /// By site and the direction of the step into it.
    trees: Vec<[Best; 4]>,
    /// By site: a wall, an earlier root, or already offered.
    blocked: Vec<bool>,
    /// Lists that share their tails. Entry 0 ends them all.
    offers: Vec<Offer>,
    found: Vec<u32>,
}

struct Offer {
    site: usize,
    next: usize,
    /// What trees from this offer and those after it can add together.
    best: Best,
}

impl<'a> Lister<'a> {
    async fn new(problem: &'a Problem, is_lowland: bool, meter: &Meter) -> Self {
        let (size, sum, top) = (problem.hull.size.max, problem.hull.sum, problem.heaviest);
        let value = |&value: &u32| if is_lowland { value } else { top - value } as f32;
        let upside_down = |sum: u64| (size * u64::from(top)).saturating_sub(sum) as f32;
        let mut lister = Self {
            problem,
            size: size as usize,
            values: problem.values.iter().map(value).collect(),
            sums: if is_lowland {
                (sum.min as f32, sum.max as f32)
            } else {
                (upside_down(sum.max), upside_down(sum.min))
            },
            trees: meter.filled([NO_CELLS; 4], problem.layout.site_count()).await,
            blocked: problem.is_cell.iter().map(|&is_cell| !is_cell).collect(),
            offers: Vec::new(),
            found: Vec::new(),
        };
        // By site and axis: two trees that leave the site both ways along it.
        let mut pairs = meter.filled([NO_CELLS; 2], lister.trees.len()).await;
        for cells in 1..lister.size {
            for site in problem.sites() {
                let below = cells - 1;
                let branch =
                    |direction: usize| &lister.trees[site.wrapping_add(problem.steps[direction])][direction];
                pairs[site][0][below] = shared(branch(0), branch(2), below);
                pairs[site][1][below] = shared(branch(1), branch(3), below);
                let best =
                    [0, 1, 2, 3].map(|ahead| shared(branch(ahead), &pairs[site][1 - ahead % 2], below));
                for (tree, best) in lister.trees[site].iter_mut().zip(best) {
                    tree[cells] = best + lister.values[site];
                }
                meter.spend(20 + 5 * cells as Work).await;
            }
        }
        lister
    }

    /// The cell that reaches the least, and those nearest to it.
    async fn hopeless_cells(&self, meter: &Meter) -> Vec<usize> {
        let mut worst = (f32::INFINITY, 0);
        for site in self.problem.sites() {
            let reach =
                self.trees[site].iter().map(|tree| tree[self.size - 1]).fold(f32::NEG_INFINITY, f32::max);
            if reach < worst.0 {
                worst = (reach, site);
            }
            meter.spend(5).await;
        }
        let mut roots = vec![worst.1];
        for next in 0..STAGES[STAGES.len() - 1] {
            for other in roots.get(next).copied().into_iter().flat_map(|site| self.problem.neighbours(site)) {
                if !roots.contains(&other) {
                    roots.push(other);
                }
            }
        }
        roots.truncate(STAGES[STAGES.len() - 1]);
        roots
    }

    /// Adds the groups through `root`, and returns whether they were few enough.
    async fn list(&mut self, root: usize, meter: &Meter) -> bool {
        self.blocked[root] = true;
        self.offers.clear();
        self.offers.push(Offer { site: root, next: 0, best: NO_CELLS });
        self.offers.push(Offer { site: root, next: 0, best: [f32::INFINITY; SIZES] });
        let mut group = vec![0; self.size];
        // For each cell being chosen: the next offer, the sum so far, and the offers that were there before.
        let mut frames = vec![(1, 0.0, 2)];
        while let Some(&(offer, sum, kept)) = frames.last() {
            let depth = frames.len() - 1;
            let Offer { site, next, ref best } = self.offers[offer];
            if offer == 0 || sum + best[self.size - depth] < self.sums.0 {
                self.offers.drain(kept..).for_each(|offer| self.blocked[offer.site] = false);
                frames.pop();
                continue;
            }
            frames[depth].0 = next;
            group[depth] = site as u32;
            let sum = sum + self.values[site];
            if sum <= self.sums.1 && depth + 1 < self.size {
                let kept = self.offers.len();
                frames.push((self.offer_around(site, next, self.size - depth - 1), sum, kept));
                meter.charge(((self.offers.len() - kept) * (20 + 5 * (self.size - depth))) as Work);
            } else if (self.sums.0..=self.sums.1).contains(&sum)
                && cover::class_of(self.problem, &group).is_some()
            {
                self.found.extend(&group);
                if self.found.len() > MOST_CANDIDATES * self.size {
                    return false;
                }
            }
            meter.spend(20).await;
        }
        true
    }

    /// Puts the new neighbours of `site` before the list at `head`, and returns the new head.
    fn offer_around(&mut self, site: usize, mut head: usize, cells_left: usize) -> usize {
        for (direction, other) in self.problem.around(site).enumerate() {
            if !std::mem::replace(&mut self.blocked[other], true) {
                let best = combined(&self.offers[head].best, &self.trees[other][direction], cells_left);
                self.offers.push(Offer { site: other, next: head, best });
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
fn shared(one: &Best, other: &Best, cells: usize) -> f32 {
    one[..=cells]
        .iter()
        .zip(other[..=cells].iter().rev())
        .fold(f32::NEG_INFINITY, |best, (one, other)| larger(best, one + other))
}

/// [`shared`] for every number of cells up to `most`.
#[inline]
fn combined(one: &Best, other: &Best, most: usize) -> Best {
    let mut best = [f32::NEG_INFINITY; SIZES];
    for (cells, &sum) in other[..=most].iter().enumerate() {
        for (best, &rest) in best[cells..=most].iter_mut().zip(one) {
            *best = larger(*best, sum + rest);
        }
    }
    best
}
