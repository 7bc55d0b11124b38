//! Arc consistency: a candidate is in no partition if it leaves some other cell without candidates.
//!
//! The clues of a puzzle rule out most candidates this way, which a search would find out again at every turn.

use std::mem::{replace, take};
use std::ops::Range;
use std::sync::Arc;

use super::{Batch, Matrix, Problem};
use crate::partition::graph::Node;
use crate::partition::result::{Ended, Proof};
use crate::runtime::{Meter, Work};

/// A cell with more candidates than this is seldom blocked by one other.
const MOST_SUPPORTS: usize = 64;

/// The passes end with one that removes less than one in this many candidates.
const LEAST_GAIN: usize = 64;

/// What all tables take for each node of a candidate.
const BYTES_PER_ENTRY: usize = 96;

/// Drops such candidates from the problem, if it has a list of them.
pub fn narrow(problem: &mut Problem, memory: usize, meter: &Meter) -> Result<(), Ended> {
    let Some(all) = problem.candidates.clone().filter(|all| all.nodes.len() <= memory / BYTES_PER_ENTRY)
    else {
        return Ok(());
    };
    let matrix = &Matrix::new(problem, Arc::clone(&all), meter)?;
    let words = all.len().div_ceil(64);
    let mut filter = Filter {
        matrix,
        live: meter.filled(u64::MAX, words)?,
        scratch: meter.filled(0, words)?,
        overlaps: Vec::new(),
        known: meter.filled(0..0, all.len())?,
        suspects: Vec::new(),
    };
    let mut left = all.len();
    let mut counts = meter.filled(0, problem.graph.len())?;
    let mut supports = Vec::new();
    let mut before = usize::MAX;
    while replace(&mut before, left) - left > left / LEAST_GAIN {
        for node in problem.graph.cells() {
            supports.clear();
            supports.extend(matrix.covering(node, &filter.live).take(MOST_SUPPORTS + 1));
            meter.spend((5 + 2 * supports.len() + matrix.column(node).len()) as Work)?;
            if supports.is_empty() {
                return Err(Proof::Exhausted.into());
            } else if replace(&mut counts[node], supports.len()) != supports.len()
                && supports.len() <= MOST_SUPPORTS
            {
                left -= filter.remove_blockers(node, &supports, meter);
            }
        }
    }
    let is_live = |candidate: usize| filter.live[candidate / 64] >> (candidate % 64) & 1 == 1;
    problem.candidates = Some(Arc::new(all.filtered(&is_live, meter)?));
    Ok(())
}

struct Filter<'a> {
    matrix: &'a Matrix,
    /// A bit for each candidate.
    live: Vec<u64>,
    /// Likewise. It is zero between uses.
    scratch: Vec<u64>,
    /// Lists of the candidates that overlap one, and by candidate where its list is, if that has been made.
    overlaps: Vec<Batch>,
    known: Vec<Range<u32>>,
    /// The candidates that overlap all the supports so far.
    suspects: Vec<Batch>,
}

impl Filter<'_> {
    /// Removes the candidates that overlap all the `supports` of `node` without covering it, and returns how many.
    fn remove_blockers(&mut self, node: Node, supports: &[usize], meter: &Meter) -> usize {
        let first = self.overlaps_of(supports[0], meter);
        let Self { matrix, live, scratch, overlaps, suspects, .. } = self;
        suspects.clear();
        suspects.extend_from_slice(&overlaps[first]);
        narrow_to(suspects, matrix.column(node), scratch, &|word, covering| live[word] & !covering);
        // The last has least in common with the first.
        for &support in supports[1..].iter().rev() {
            if self.suspects.is_empty() {
                break;
            }
            let list = self.overlaps_of(support, meter);
            meter.charge(10 + 3 * list.len() as Work);
            narrow_to(&mut self.suspects, &self.overlaps[list], &mut self.scratch, &|_, overlapping| {
                overlapping
            });
        }
        self.suspects.iter().for_each(|batch| self.live[batch.word as usize] ^= batch.bits);
        self.suspects.iter().map(|batch| batch.bits.count_ones() as usize).sum()
    }

    fn overlaps_of(&mut self, candidate: usize, meter: &Meter) -> Range<usize> {
        let Self { matrix, scratch, overlaps, known, .. } = self;
        if known[candidate].is_empty() {
            if overlaps.len() > matrix.candidates.nodes.len() {
                meter.charge(known.len() as Work);
                known.fill(0..0);
                overlaps.clear();
            }
            let start = overlaps.len();
            for column in matrix.candidates.get(candidate).iter().map(|&node| matrix.column(node)) {
                for &Batch { word, bits } in column {
                    if scratch[word as usize] == 0 {
                        overlaps.push(Batch { word, bits: 0 });
                    }
                    scratch[word as usize] |= bits;
                }
                meter.charge(4 + 2 * column.len() as Work);
            }
            overlaps[start..]
                .iter_mut()
                .for_each(|batch| batch.bits = take(&mut scratch[batch.word as usize]));
            known[candidate] = start as u32..overlaps.len() as u32;
        }
        known[candidate].start as usize..known[candidate].end as usize
    }
}

/// Keeps the bits of `suspects` that `mask` gives for their word, and for the bits that `other` has in it.
#[inline]
fn narrow_to(
    suspects: &mut Vec<Batch>,
    other: &[Batch],
    scratch: &mut [u64],
    mask: &impl Fn(usize, u64) -> u64,
) {
    for batch in other {
        scratch[batch.word as usize] = batch.bits;
    }
    suspects.retain_mut(|batch| {
        batch.bits &= mask(batch.word as usize, scratch[batch.word as usize]);
        batch.bits != 0
    });
    for batch in other {
        scratch[batch.word as usize] = 0;
    }
}
