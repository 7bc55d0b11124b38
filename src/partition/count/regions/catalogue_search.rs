//! Cuts groups off a region by picking them from a catalogue.

use std::ops::Range;
use std::sync::Arc;

use super::catalogue::{Catalogue, Order};
use crate::partition::exact::{GroupSearch, Move};
use crate::partition::graph::{ClassId, Word};
use crate::partition::model::Remaining;
use crate::partition::rules::Amount;
use crate::runtime::Meter;

#[derive(Debug, Clone)]
pub struct CatalogueSearch<W> {
    catalogue: Arc<Catalogue<W>>,
    /// It leaves out the group of the last branch.
    remaining: Remaining,
    branches: Vec<Branch<W>>,
}

#[derive(Debug, Clone)]
struct Branch<W> {
    region: W,
    groups: Range<usize>,
    /// The next group to try. The one before it is cut off.
    next: usize,
}

impl<W: Word> CatalogueSearch<W> {
    pub fn boxed(catalogue: Catalogue<W>) -> Box<dyn GroupSearch> {
        let groups = catalogue.groups_in(catalogue.cells);
        let branches = vec![Branch { region: catalogue.cells, next: groups.start, groups }];
        Box::new(Self {
            remaining: Remaining::new(&catalogue.problem),
            catalogue: Arc::new(catalogue),
            branches,
        })
    }
}

impl<W: Word> GroupSearch for CatalogueSearch<W> {
    fn is_in_reading_order(&self) -> bool {
        self.catalogue.order == Order::Reading
    }

    fn next_move(&mut self, meter: &Meter) -> Move {
        let catalogue = &*self.catalogue;
        let Some(branch) = self.branches.last_mut() else { return Move::Leave };
        while !meter.is_due() {
            let Some(group) = catalogue.first_within(branch.region, branch.next..branch.groups.end, meter)
            else {
                self.skip();
                return Move::Leave;
            };
            branch.next = group + 1;
            let (class, amount) = entry_of(catalogue, group);
            if !self.remaining.allows(&catalogue.problem, class, amount) {
                continue;
            }
            if self.remaining.groups == 1 {
                return Move::Complete;
            }
            let region = branch.region ^ catalogue.masks[group];
            let sum = self.remaining.rest.sum - amount.sum;
            if let Some(piece) = catalogue.next_piece(region, sum, self.remaining.groups - 1, meter) {
                self.remaining.place(&catalogue.problem, class, amount);
                let groups = catalogue.groups_in(piece);
                self.branches.push(Branch { region, next: groups.start, groups });
                return Move::Enter;
            }
        }
        Move::Pause
    }

    fn skip(&mut self) {
        self.branches.pop();
        if let Some(branch) = self.branches.last() {
            let (class, amount) = entry_of(&self.catalogue, branch.next - 1);
            self.remaining.unplace(&self.catalogue.problem, class, amount);
        }
    }

    fn write_region(&self, key: &mut Vec<u32>) {
        self.remaining.write_to(key);
        self.branches.last().map_or(W::ZERO, |branch| branch.region).write_to(key);
    }

    fn write_group(&self, depth: usize, words: &mut Vec<u32>) {
        let catalogue = &*self.catalogue;
        let group = self.branches[depth].next - 1;
        words.push(catalogue.entries[group].class.0);
        words.extend(catalogue.bit_layout.nodes(catalogue.masks[group]).map(|node| node.0));
    }

    /// Supposes that each group of a region leads to the same work.
    fn fraction(&self) -> f64 {
        self.branches.iter().rev().fold(0.0, |of_current, branch| {
            let done = (branch.next - branch.groups.start).saturating_sub(1);
            (done as f64 + of_current) / branch.groups.len().max(1) as f64
        })
    }
}

#[inline]
fn entry_of<W: Word>(catalogue: &Catalogue<W>, group: usize) -> (ClassId, Amount) {
    let entry = catalogue.entries[group];
    (entry.class, Amount { size: entry.size.into(), sum: entry.sum })
}
