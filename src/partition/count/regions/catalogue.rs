//! A search that picks its groups from a *catalogue*: every valid group of a grid that fits one word, as a mask.
//!
//! The cells have a fixed order, and each group is listed under its first cell. The first cell of a region can only be covered by
//! a group of that cell's list, and such a group fits if `mask & !region == 0`. With groups of three cells:
//!
//! ```text
//! region      listed under its first cell
//! - o o       . x x     . x x     . x .
//! - o o       . x .     . . x     x x .      the last one does not fit
//! - o o       . . .     . . .     . . .
//! ```
//!
//! Listing takes time in proportion to the connected sets of a group's size. After that a group costs one test, where backtracking
//! would grow it cell by cell again in every region.

use std::ops::Range;
use std::sync::Arc;

use crate::partition::exact::{GroupSearch, Move};
use crate::partition::graph::{BitLayout, ClassId, Lattice, NodeId, Word};
use crate::partition::model::subsets::Subsets;
use crate::partition::model::{Problem, Remaining};
use crate::partition::rules::{Amount, Window};
use crate::runtime::{Budget, Footprint, Meter, OutOfMemory, Stop, Work, cost};

/// Groups that are listed one after another share most of their cells. So one test of the shared cells can rule out a *short run*
/// of this many groups, and another a *long run* of this many short runs. Longer runs share fewer cells.
const RUN: usize = 8;

/// The measured work of testing one run of consecutive listed groups against a region, and of testing whether a region has a cell
/// without free neighbours.
const RUN_WORK: Work = 6;
const LONE_CELL_WORK: Work = 10;

/// Which free cell the next group must hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CellOrder {
    /// The first free cell in the grid's reading order, which numbers the groups as users see them.
    Reading,
    /// In the smallest piece of the free cells, the cell that is nearest the top left corner. This leaves fewer different regions.
    Corner,
}

/// Lists every valid group as a bitmask, within the budget, and gives a search that picks from that list. Gives `None` if the
/// graph is no lattice that fits 128 bits, or the list needs more than half of the budget.
pub fn search_in_catalogue(
    problem: &Arc<Problem>,
    order: CellOrder,
    budget: &Budget,
    meter: &Meter,
) -> Result<Option<Box<dyn GroupSearch>>, Stop> {
    let Some(lattice) = problem.graph.lattice() else { return Ok(None) };
    let half = budget.left() / 2;
    let own = &Budget::new(half);
    let search = if let Some(layout) = BitLayout::of::<u64>(Some(lattice)) {
        Catalogue::<u64>::new(problem, lattice, layout, order, own, meter).map(CatalogueSearch::boxed)
    } else if let Some(layout) = BitLayout::of::<u128>(Some(lattice)) {
        Catalogue::<u128>::new(problem, lattice, layout, order, own, meter).map(CatalogueSearch::boxed)
    } else {
        return Ok(None);
    };
    match search {
        Ok(search) => {
            budget.take(half - own.left())?;
            Ok(Some(search))
        }
        Err(Stop::MemoryLimit) => Ok(None),
        Err(stop) => Err(stop),
    }
}

/// The amount and the class of a listed group. A group is listed once for each class that it suits.
#[derive(Debug, Clone, Copy)]
struct CatalogueEntry {
    size: u32,
    sum: u64,
    class: ClassId,
}

impl CatalogueEntry {
    #[inline]
    fn amount(self) -> Amount {
        Amount { size: self.size.into(), sum: self.sum }
    }
}

impl Footprint for CatalogueEntry {
    const BYTES: usize = 16;
}

#[derive(Debug)]
struct Catalogue<W> {
    problem: Arc<Problem>,
    bit_layout: BitLayout,
    /// The set of all cells.
    cells: W,
    /// The cells of each listed group. They stand apart from the `entries`, so that a scan reads nothing else.
    masks: Vec<W>,
    entries: Vec<CatalogueEntry>,
    order: CellOrder,
    /// The order in which cells are covered, as a list of bitmasks such as the diagonals or the columns. Within one mask, the
    /// lower bit comes first.
    stages: Vec<W>,
    /// For each cell's bit, the indices of the listed groups whose first cell it is.
    groups_at: Vec<Range<usize>>,
    /// For each run of [`RUN`] consecutive listed groups, the cells that they all share. If one is taken, the run is skipped.
    short_runs: Vec<W>,
    /// For each run of [`RUN`] × [`RUN`] consecutive listed groups, the cells that they all share. If one is taken, the run is
    /// skipped.
    long_runs: Vec<W>,
    /// For each number of cells, how many groups a piece of that size can hold. This rules most pieces out without a division.
    groups_of_size: Vec<Window>,
}

impl<W: Word> Catalogue<W> {
    /// Lists every valid group of a problem that [`Subsets`] accepts. Gives [`Stop::MemoryLimit`] if they don't fit the budget.
    fn new(
        problem: &Arc<Problem>,
        lattice: Lattice,
        bit_layout: BitLayout,
        order: CellOrder,
        budget: &Budget,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut stages = vec![W::ZERO; lattice.height + lattice.width];
        for node in problem.graph.cells() {
            let (y, x) = lattice.position(node);
            let stage = match order {
                CellOrder::Corner => y + x,
                CellOrder::Reading if lattice.transposed => x,
                CellOrder::Reading => 0,
            };
            stages[stage] = stages[stage] | bit_layout.bit(node);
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

    /// Lists a group, unless the cells outside it can't hold the other groups.
    fn add(&mut self, nodes: &[NodeId], sum: u64, budget: &Budget, meter: &Meter) -> Result<(), OutOfMemory> {
        let problem = &*self.problem;
        let amount = Amount { size: nodes.len() as u64, sum };
        meter.charge(2 * cost::VISIT + cost::times(problem.unpinned_classes, cost::TOUCH));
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

    /// The part of `region` in which the next group must begin: all of it, or its smallest piece for [`CellOrder::Corner`].
    /// Gives `None` if the pieces of the region, whose values add up to `sum`, can't hold this many groups.
    #[expect(clippy::inline_always, reason = "the innermost loop; the compiler leaves it out of line")]
    #[inline(always)]
    fn next_piece(&self, region: W, mut sum: u64, groups: usize, meter: &Meter) -> Option<W> {
        let problem = &*self.problem;
        meter.charge(LONE_CELL_WORK);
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
        if !held.contains(groups as u64) {
            return None;
        }
        Some(if self.order == CellOrder::Corner { smallest.1 } else { region })
    }

    /// The groups that begin at the first cell of `piece`.
    #[inline]
    fn groups_in(&self, piece: W) -> Range<usize> {
        let first = self.stages.iter().map(|&stage| stage & piece).find(|&cells| cells != W::ZERO);
        first.map_or(0..0, |cells| self.groups_at[cells.first()].clone())
    }

    /// The first of these groups that lies within `region`.
    #[inline]
    fn first_within(&self, region: W, groups: Range<usize>, meter: &Meter) -> Option<usize> {
        let fits = |cells: W| cells & !region == W::ZERO;
        let mut next = groups.start;
        while next < groups.end {
            meter.charge(RUN_WORK);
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

/// For each run of [`RUN`] masks, the cells that all of them have.
fn shared_cells<W: Word>(masks: &[W], budget: &Budget, meter: &Meter) -> Result<Vec<W>, Stop> {
    let mut shared = Vec::new();
    budget.reserve(&mut shared, masks.len().div_ceil(RUN))?;
    for run in masks.chunks(RUN) {
        shared.push(run.iter().fold(!W::ZERO, |cells, &mask| cells & mask));
        meter.spend(cost::times(RUN, cost::SCAN))?;
    }
    Ok(shared)
}

#[derive(Debug, Clone)]
struct CatalogueSearch<W> {
    catalogue: Arc<Catalogue<W>>,
    /// The groups that are still to be placed in the current region.
    remaining: Remaining,
    branches: Vec<Branch<W>>,
}

/// The choice of the group to cut off one region.
#[derive(Debug, Clone)]
struct Branch<W> {
    region: W,
    /// The indices of the listed groups whose first cell is the free cell that is covered next.
    groups: Range<usize>,
    /// The next of the `groups` to try. The group before it is the one that is cut off now.
    next: usize,
}

impl<W: Word> CatalogueSearch<W> {
    fn boxed(catalogue: Catalogue<W>) -> Box<dyn GroupSearch> {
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
        self.catalogue.order == CellOrder::Reading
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
            let class = catalogue.entries[group].class;
            let amount = catalogue.entries[group].amount();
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
            let entry = self.catalogue.entries[branch.next - 1];
            self.remaining.unplace(&self.catalogue.problem, entry.class, entry.amount());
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

    /// Estimates the share of the search that is done, supposing that each group tried in a region leads to the same work.
    fn fraction(&self) -> f64 {
        self.branches.iter().rev().fold(0.0, |of_current, branch| {
            let done = (branch.next - branch.groups.start).saturating_sub(1);
            (done as f64 + of_current) / branch.groups.len().max(1) as f64
        })
    }
}
