//! What methods for maps with few different values need to know of them: how often each occurs, which sums they can make, and which
//! cells are the *ground*, with the common value, or the *marks*, with any other.

use smallvec::SmallVec;

use super::Problem;
use crate::partition::graph::NodeId;
use crate::runtime::{Meter, Stop, cost};

/// One of a map's values, with the cells that have it.
#[derive(Clone, Copy)]
pub struct ValueCount {
    pub value: u32,
    pub cells: u64,
    pub first: NodeId,
}

/// The different values of some `cells`, ascending. It gives `None` as soon as it has seen more than `most`.
pub fn count_values(
    problem: &Problem,
    cells: impl Iterator<Item = NodeId>,
    most: usize,
    meter: &Meter,
) -> Result<Option<SmallVec<[ValueCount; 10]>>, Stop> {
    let mut counts = SmallVec::<[ValueCount; 10]>::new();
    for node in cells {
        let value = problem.values()[node];
        match counts.binary_search_by_key(&value, |count| count.value) {
            Ok(index) => counts[index].cells += 1,
            Err(_) if counts.len() == most => return Ok(None),
            Err(index) => counts.insert(index, ValueCount { value, cells: 1, first: node }),
        }
        meter.spend(2 * cost::TOUCH)?;
    }
    Ok(Some(counts))
}

/// For each number of cells and each sum, up to those of a group, the chance that as many cells drawn from the map have that sum.
///
/// With few different values, many of the chances are 0. Three cells of 0, 5 and 9 can't sum to 20, say, and so a group that lacks
/// 3 cells and 20 is a dead end.
pub struct Completions {
    /// The number of sums in each row of `chances`, which has a row for each number of cells.
    pub width: usize,
    pub chances: Vec<f64>,
}

impl Completions {
    /// `shares` has the chance that a drawn cell has each of the `values`.
    pub fn new(problem: &Problem, values: &[u32], shares: &[f64]) -> Self {
        let width = problem.hull.sum.max as usize + 1;
        let mut chances = vec![0.0; width * (problem.hull.size.max as usize + 1)];
        chances[0] = 1.0;
        for start in (width..chances.len()).step_by(width) {
            let (above, row) = chances[start - width..start + width].split_at_mut(width);
            for (&value, share) in values.iter().zip(shares) {
                for (chance, without) in row.iter_mut().skip(value as usize).zip(&*above) {
                    *chance += share * without;
                }
            }
        }
        Self { width, chances }
    }

    #[inline]
    pub fn chance(&self, cells: usize, sum: u64) -> f64 {
        self.chances[cells * self.width + sum as usize]
    }
}

/// The largest share of the cells that may be marks, and the most marks for each group. With more, a group has enough of them
/// within reach for plain annealing.
const MOST_MARKED_SHARE: f64 = 0.3;
const MOST_MARKS_PER_GROUP: usize = 12;

/// The ground may be all values with one remainder modulo m, for an m up to this.
const MOST_MODULUS: i64 = 5;

/// Remainders are looked at only if no value is above this. With wider values, the right remainder is the smaller part of hitting a sum.
const MODULI_UP_TO: u32 = 20;

/// The values of the ground: `value` alone if the modulus is 0, and else all that leave the same remainder as it.
#[derive(Clone, Copy)]
pub struct Ground {
    value: i64,
    modulus: i64,
}

impl Ground {
    /// The ground that most cells belong to, if any does, by the majority vote of Boyer and Moore (1991).
    pub fn by_majority(problem: &Problem, modulus: i64) -> Self {
        let mut leader = Self { value: 0, modulus };
        let mut lead = 0;
        for node in problem.graph.cells() {
            let value = problem.values()[node];
            if lead == 0 {
                leader.value = value.into();
            }
            lead += if leader.excess(value.into(), 1) == 0 { 1 } else { -1 };
        }
        leader
    }

    /// The cells that don't belong to this ground.
    pub fn marks(self, problem: &Problem) -> impl Iterator<Item = NodeId> {
        problem.graph.cells().filter(move |&node| self.excess(problem.values()[node].into(), 1) != 0)
    }

    pub fn is_one_value(self) -> bool {
        self.modulus == 0
    }

    /// How far `sum` is above the sum of as many ground cells. With a modulus, it is the remainder of that difference.
    pub fn excess(self, sum: u64, cells: u64) -> i64 {
        self.reduced(sum as i64 - self.value * cells as i64)
    }

    /// The remainder of an amount by the modulus, or the amount itself if there is no modulus.
    #[inline]
    pub fn reduced(self, amount: i64) -> i64 {
        if self.modulus == 0 { amount } else { amount.rem_euclid(self.modulus) }
    }
}

/// A ground that leaves few marks, with those marks. A single value is tried first, and then remainders, from the largest modulus
/// down.
pub fn ground_and_marks(problem: &Problem, meter: &Meter) -> Result<Option<(Ground, Vec<NodeId>)>, Stop> {
    let by_share = (MOST_MARKED_SHARE * problem.total.size as f64) as usize;
    let most = by_share.min(MOST_MARKS_PER_GROUP * problem.k);
    let most_modulus = if problem.heaviest <= MODULI_UP_TO { MOST_MODULUS } else { 0 };
    for modulus in [0].into_iter().chain((2..=most_modulus).rev()) {
        let ground = Ground::by_majority(problem, modulus);
        let marks: Vec<NodeId> = ground.marks(problem).collect();
        meter.spend(cost::times(problem.graph.len(), cost::VISIT))?;
        if (2..=most).contains(&marks.len()) {
            return Ok(Some((ground, marks)));
        }
    }
    Ok(None)
}
