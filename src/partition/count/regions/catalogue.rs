//! Every valid group of a small grid, as a mask, listed under its first cell.

use std::ops::Range;
use std::sync::Arc;

use crate::partition::graph::{BitLayout, ClassId, Lattice, Node, Word};
use crate::partition::model::Problem;
use crate::partition::model::subsets::Subsets;
use crate::partition::rules::{Amount, Window};
use crate::runtime::{Budget, Footprint, Meter, OutOfMemory, Stop, Work};

/// Groups that are listed in a row share most of their cells, so one test can rule out a run of
/// this many, and another a run of such runs.
const RUN: usize = 8;

/// Which free cell the next group must hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// The first in the grid's reading order.
    Reading,
    /// The cell of the smallest piece that is nearest the top left corner. This makes fewer regions.
    Corner,
}

/// A group as one of a class. It is listed once for each class that it suits.
#[derive(Debug, Clone, Copy)]
pub struct CatalogueEntry {
    pub size: u32,
    pub sum: u64,
    pub class: ClassId,
}

impl Footprint for CatalogueEntry {
    const BYTES: usize = 16;
}

#[derive(Debug)]
pub struct Catalogue<W> {
    pub problem: Arc<Problem>,
    pub bit_layout: BitLayout,
    pub cells: W,
    pub masks: Vec<W>,
    pub entries: Vec<CatalogueEntry>,
    pub order: Order,
    /// The cells come in the order of these sets, and within one by node.
    stages: Vec<W>,
    /// By bit: the groups whose first cell it is.
    groups_at: Vec<Range<usize>>,
    /// The cells that all groups of a run share.
    short_runs: Vec<W>,
    long_runs: Vec<W>,
    /// By size: how many groups a piece can hold. This rules most pieces out without a division.
    groups_of_size: Vec<Window>,
}

impl<W: Word> Catalogue<W> {
    /// [`Subsets`] can list the problem's groups. It ends with [`Stop::MemoryLimit`] if they don't fit the budget.
    pub fn new(
        problem: &Arc<Problem>,
        lattice: Lattice,
        bit_layout: BitLayout,
        order: Order,
        budget: &Budget,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut stages = vec![W::ZERO; lattice.height + lattice.width];
        for node in problem.graph.cells() {
            let (y, x) = lattice.position(node);
            let stage = &mut stages[match order {
                Order::Corner => y + x,
                Order::Reading if lattice.transposed => x,
                Order::Reading => 0,
            }];
            *stage = *stage | bit_layout.bit(node);
        }
        let mut catalogue = Self {
            problem: Arc::clone(problem),
            bit_layout,
            cells: stages.iter().fold(W::ZERO, |cells, &stage| cells | stage),
            masks: Vec::new(),
            entries: Vec::new(),
            order,
            stages,
            groups_at: vec![0..0; W::BITS],
            short_runs: Vec::new(),
            long_runs: Vec::new(),
            groups_of_size: (0..=problem.total.size).map(|size| problem.hull.size.parts_of(size)).collect(),
        };
        catalogue.list(budget, meter)?;
        catalogue.short_runs = shared_cells(&catalogue.masks, budget, meter)?;
        catalogue.long_runs = shared_cells(&catalogue.short_runs, budget, meter)?;
        Ok(catalogue)
    }

    fn list(&mut self, budget: &Budget, meter: &Meter) -> Result<(), Stop> {
        let problem = Arc::clone(&self.problem);
        let bit_layout = self.bit_layout;
        let mut subsets = Subsets::new(&problem, meter)?;
        for root in self.stages.clone().into_iter().flat_map(|stage| bit_layout.nodes(stage)) {
            let first = self.masks.len();
            let mut is_done = false;
            subsets.start(root, meter);
            while !is_done {
                let mut added = Ok(());
                is_done = subsets.resume(meter, |nodes, sum| {
                    if added.is_ok() && !meter.is_stopped() {
                        added = self.add(nodes, sum, budget, meter);
                    }
                });
                added?;
                meter.spend(0)?;
            }
            self.groups_at[bit_layout.bit::<W>(root).first()] = first..self.masks.len();
        }
        Ok(())
    }

    fn add(&mut self, nodes: &[Node], sum: u64, budget: &Budget, meter: &Meter) -> Result<(), OutOfMemory> {
        let problem = &*self.problem;
        let amount = Amount { size: nodes.len() as u64, sum };
        meter.charge(30 + 5 * problem.unpinned_classes as Work);
        let mask = nodes.iter().fold(W::ZERO, |mask, &node| mask | self.bit_layout.bit(node));
        if problem.k > 1
            && self.next_piece(self.cells ^ mask, problem.total.sum - sum, problem.k - 1, meter).is_none()
        {
            return Ok(());
        }
        for class in problem.classes_of(nodes, amount, meter) {
            budget.push(&mut self.masks, mask)?;
            budget.push(&mut self.entries, CatalogueEntry { size: nodes.len() as u32, sum, class })?;
        }
        Ok(())
    }

    /// The cells of `region` to go on in, unless its pieces can't hold this many groups.
    #[inline]
    pub fn next_piece(&self, region: W, mut sum: u64, groups: usize, meter: &Meter) -> Option<W> {
        let problem = &*self.problem;
        meter.charge(10);
        if problem.hull.size.min > 1 && region & !self.bit_layout.around(region) != W::ZERO {
            return None;
        }
        let mut rest = region;
        let mut held = Window::ZERO;
        let mut smallest = (usize::MAX, region);
        while rest != W::ZERO {
            meter.charge(W::BITS as Work / 2);
            let piece = self.bit_layout.first_piece(rest);
            if piece == region {
                return Some(region);
            }
            let size = piece.count_ones() as usize;
            if self.groups_of_size[size].is_empty() {
                return None;
            }
            rest = rest ^ piece;
            let own_sum = if rest == W::ZERO || sum == 0 {
                sum
            } else {
                problem.amount_of(self.bit_layout.nodes(piece)).sum
            };
            let own = problem.hull.groups_in(Amount { size: size as u64, sum: own_sum });
            if own.is_empty() {
                return None;
            }
            sum -= own_sum;
            held = held + own;
            smallest = smallest.min((size, piece));
        }
        held.contains(groups as u64).then_some(if self.order == Order::Corner { smallest.1 } else { region })
    }

    /// The groups that begin at the first cell of `piece`.
    #[inline]
    pub fn groups_in(&self, piece: W) -> Range<usize> {
        let first = self.stages.iter().map(|&stage| stage & piece).find(|&cells| cells != W::ZERO);
        first.map_or(0..0, |cells| self.groups_at[cells.first()].clone())
    }

    /// The first of these groups that lies within `region`.
    #[inline]
    pub fn first_within(&self, region: W, groups: Range<usize>, meter: &Meter) -> Option<usize> {
        let fits = |cells: W| cells & !region == W::ZERO;
        let mut next = groups.start;
        while next < groups.end {
            meter.charge(6);
            let run = if fits(self.long_runs[next / (RUN * RUN)]) { RUN } else { RUN * RUN };
            let end = (next / run + 1) * run;
            if run == RUN
                && fits(self.short_runs[next / RUN])
                && let Some(found) = self.masks[next..end.min(groups.end)].iter().position(|&mask| fits(mask))
            {
                return Some(next + found);
            }
            next = end;
        }
        None
    }
}

fn shared_cells<W: Word>(masks: &[W], budget: &Budget, meter: &Meter) -> Result<Vec<W>, Stop> {
    let mut shared = Vec::new();
    budget.reserve(&mut shared, masks.len().div_ceil(RUN))?;
    for run in masks.chunks(RUN) {
        shared.push(run.iter().fold(!W::ZERO, |cells, &mask| cells & mask));
        meter.spend(2 * RUN as Work)?;
    }
    Ok(shared)
}
