//! Cuts one group off a small part, by a depth-first search over connected subsets on bitmasks.
//!
//! A sweep offers one sum near the target, and this a new one every few nanoseconds, so it serves where sums
//! are hard to hit. It enumerates as [`Subsets`](crate::partition::model::subsets::Subsets) does, but on
//! masks, where it can tell at once whether the rest is in one piece.

use crate::partition::graph::{Node, Word};
use crate::partition::model::Problem;
use crate::partition::rules::{Amount, Windows};
use crate::runtime::{Meter, Random, Work};

/// A part must fit one mask.
pub const MOST_CELLS: usize = 128;

#[derive(Default)]
pub struct Carver {
    /// The part, outwards from the root. Bit i stands for cell i.
    cells: Vec<Node>,
    neighbours: Vec<u128>,
    values: Vec<u64>,
    all: u128,
    /// The least and the greatest of the values.
    extremes: (u64, u64),
    steps_left: Work,
}

impl Carver {
    /// Numbers the cells of a part from `root` outwards, with some chance in their order, so that groups
    /// come out round and varied. `places` is by node, with one value above all others that it gets back.
    pub fn load(
        &mut self,
        problem: &Problem,
        part: &[Node],
        root: Node,
        places: &mut [u32],
        random: &mut Random,
    ) {
        const UNREACHED: u32 = MOST_CELLS as u32 + 1;
        let outside = places[root];
        for &node in part {
            places[node] = UNREACHED;
        }
        self.cells.clear();
        self.cells.push(root);
        for next in 0..part.len() {
            let drawn = next + random.below((self.cells.len() - next).min(4));
            self.cells.swap(next, drawn);
            places[self.cells[next]] = next as u32;
            for other in problem.graph.around(self.cells[next]) {
                if places[other] == UNREACHED {
                    places[other] = MOST_CELLS as u32;
                    self.cells.push(other);
                }
            }
        }
        let bit = |other: Node| 1_u128.checked_shl(places[other]).unwrap_or(0);
        self.neighbours = self.cells.iter().map(|&node| problem.graph.around(node).map(bit).sum()).collect();
        self.all = u128::MAX >> (MOST_CELLS - part.len());
        self.values = self.cells.iter().map(|&node| problem.values()[node].into()).collect();
        self.extremes = self
            .values
            .iter()
            .fold((u64::MAX, 0), |(least, most), &value| (least.min(value), most.max(value)));
        for &node in part {
            places[node] = outside;
        }
    }

    /// A group through the root whose amount is in `windows`, and that leaves one piece. An error says whether
    /// the search was complete.
    pub fn search(&mut self, windows: Windows, steps: Work, meter: &Meter) -> Result<Vec<Node>, bool> {
        self.steps_left = steps;
        let group = self.grow(0, 1, 1, Amount::default(), windows);
        meter.charge(40 * self.cells.len() as Work + 5 * (steps - self.steps_left));
        Ok(group.ok_or(self.steps_left > 0)?.ones().map(|bit| self.cells[bit]).collect())
    }

    /// Adds each of the `offers` in turn. `seen` are the cells that were ever offered. Its depth is at most
    /// [`MOST_CELLS`].
    fn grow(
        &mut self,
        group: u128,
        mut offers: u128,
        seen: u128,
        held: Amount,
        windows: Windows,
    ) -> Option<u128> {
        let size = held.size + 1;
        let least = windows.sum.min.saturating_sub((windows.size.max - size) * self.extremes.1);
        let most = windows.sum.max.checked_sub(windows.size.min.saturating_sub(size) * self.extremes.0)?;
        while offers != 0 && self.steps_left > 0 {
            self.steps_left -= 1;
            let cell = offers.first();
            let group = group | offers.lowest();
            offers &= offers - 1;
            let amount = Amount { size, sum: held.sum + self.values[cell] };
            if !(least..=most).contains(&amount.sum) {
                continue;
            }
            if windows.contains(amount) && self.is_one_piece(self.all ^ group) {
                return Some(group);
            }
            let new = self.neighbours[cell] & !seen;
            if size < windows.size.max
                && let Some(found) = self.grow(group, offers | new, seen | new, amount, windows)
            {
                return Some(found);
            }
        }
        None
    }

    fn is_one_piece(&mut self, cells: u128) -> bool {
        let mut waiting = cells.lowest();
        let mut unreached = cells ^ cells.lowest();
        while waiting != 0 && unreached != 0 {
            let new = self.neighbours[waiting.first()] & unreached;
            waiting = waiting & (waiting - 1) | new;
            unreached = unreached ^ new;
            self.steps_left = self.steps_left.saturating_sub(1);
        }
        unreached == 0
    }
}
