//! Every valid group of a small grid, as a mask, filed under its first cell.

use std::ops::Range;
use std::sync::Arc;

use crate::partition::exact::cover::class_of;
use crate::partition::graph::{Geometry, Word};
use crate::partition::model::Problem;
use crate::partition::model::subsets::Shapes;
use crate::partition::rules::{Amount, Window};
use crate::partition::runtime::{Budget, Meter, OutOfMemory, Work};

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
pub struct Role {
    pub size: u32,
    pub sum: u64,
    pub class: u32,
}

#[derive(Debug)]
pub struct Catalogue<W> {
    pub problem: Arc<Problem>,
    pub geometry: Geometry,
    pub cells: W,
    pub masks: Vec<W>,
    pub roles: Vec<Role>,
    pub order: Order,
    /// The cells come in the order of these sets, and within one by site.
    stages: Vec<W>,
    /// By bit: the groups whose first cell it is.
    groups_at: Vec<Range<usize>>,
    /// The cells that all groups of a run share.
    short_runs: Vec<W>,
    long_runs: Vec<W>,
    /// By size: how many groups a piece can hold. This spares divisions.
    groups_of_size: Vec<Window>,
}

impl<W: Word> Catalogue<W> {
    /// The grid fits `W`, and [`Shapes`] can list its groups.
    pub async fn new(
        problem: &Arc<Problem>,
        order: Order,
        budget: &mut Budget,
        meter: &Meter,
    ) -> Result<Self, OutOfMemory> {
        let geometry = Geometry::new(problem.layout, problem.adjacency);
        let mut stages = vec![W::ZERO; problem.layout.height + problem.layout.width];
        for site in problem.sites() {
            let (y, x) = problem.layout.position(site);
            let stage = &mut stages[match order {
                Order::Corner => y + x,
                Order::Reading if problem.layout.transposed => x,
                Order::Reading => 0,
            }];
            *stage = *stage | geometry.bit(site);
        }
        let mut catalogue = Self {
            problem: Arc::clone(problem),
            geometry,
            cells: stages.iter().fold(W::ZERO, |cells, &stage| cells | stage),
            masks: Vec::new(),
            roles: Vec::new(),
            order,
            stages,
            groups_at: vec![0..0; W::BITS],
            short_runs: Vec::new(),
            long_runs: Vec::new(),
            groups_of_size: (0..=problem.total.size).map(|size| problem.hull.size.parts_of(size)).collect(),
        };
        catalogue.list(budget, meter).await?;
        catalogue.short_runs = shared_cells(&catalogue.masks, budget, meter).await?;
        catalogue.long_runs = shared_cells(&catalogue.short_runs, budget, meter).await?;
        Ok(catalogue)
    }

    async fn list(&mut self, budget: &mut Budget, meter: &Meter) -> Result<(), OutOfMemory> {
        let (problem, geometry) = (Arc::clone(&self.problem), self.geometry);
        let mut shapes = Shapes::new(&problem, meter).await;
        for root in self.stages.clone().into_iter().flat_map(|stage| geometry.sites(stage)) {
            let (first, mut is_done) = (self.masks.len(), false);
            shapes.start(root, meter);
            while !is_done {
                let mut filed = Ok(());
                is_done = shapes.resume(meter, |sites, sum| {
                    filed = filed.and_then(|()| self.file(sites, sum, budget, meter));
                });
                filed?;
                meter.spend(0).await;
            }
            self.groups_at[geometry.bit::<W>(root).first()] = first..self.masks.len();
        }
        Ok(())
    }

    fn file(
        &mut self,
        sites: &[u32],
        sum: u64,
        budget: &mut Budget,
        meter: &Meter,
    ) -> Result<(), OutOfMemory> {
        let problem = &*self.problem;
        meter.charge(30);
        let Some(class) = class_of(problem, sites) else { return Ok(()) };
        let mask = sites.iter().fold(W::ZERO, |mask, &site| mask | self.geometry.bit(site as usize));
        let (amount, rest) = (Amount { size: sites.len() as u64, sum }, self.cells ^ mask);
        if problem.k > 1 && self.next_piece(rest, problem.total.sum - sum, problem.k - 1, meter).is_none() {
            return Ok(());
        }
        let free_classes = problem.free_classes();
        for class in if class < free_classes { 0..free_classes } else { class..class + 1 } {
            meter.charge(5);
            if problem.classes[class].bounds.contains(amount) {
                budget.push(&mut self.masks, mask)?;
                budget.push(&mut self.roles, Role { size: sites.len() as u32, sum, class: class as u32 })?;
            }
        }
        Ok(())
    }

    /// The cells of `region` to go on in, unless its pieces can't hold this many groups.
    #[inline]
    pub fn next_piece(&self, region: W, mut sum: u64, groups: usize, meter: &Meter) -> Option<W> {
        let problem = &*self.problem;
        meter.charge(10);
        if problem.hull.size.min > 1 && region & !self.geometry.around(region) != W::ZERO {
            return None;
        }
        let (mut rest, mut held) = (region, Window::new(0, 0));
        let mut smallest = (usize::MAX, region);
        while rest != W::ZERO {
            meter.charge(W::BITS as Work / 2);
            let piece = self.geometry.first_piece(rest);
            if piece == region {
                return Some(region);
            }
            let size = piece.count();
            if self.groups_of_size[size].is_empty() {
                return None;
            }
            rest = rest ^ piece;
            let own_sum = if rest == W::ZERO || sum == 0 { sum } else { self.sum_of(piece) };
            let own = self.groups_of_size[size].intersection(problem.hull.sum.parts_of(own_sum));
            if own.is_empty() {
                return None;
            }
            sum -= own_sum;
            held = Window::new(held.min + own.min, held.max + own.max);
            smallest = smallest.min((size, piece));
        }
        held.contains(groups as u64).then_some(if self.order == Order::Corner { smallest.1 } else { region })
    }

    fn sum_of(&self, cells: W) -> u64 {
        self.geometry.sites(cells).map(|site| u64::from(self.problem.values[site])).sum()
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

async fn shared_cells<W: Word>(
    masks: &[W],
    budget: &mut Budget,
    meter: &Meter,
) -> Result<Vec<W>, OutOfMemory> {
    let mut shared = Vec::new();
    budget.reserve(&mut shared, masks.len().div_ceil(RUN))?;
    for run in masks.chunks(RUN) {
        shared.push(run.iter().fold(!W::ZERO, |cells, &mask| cells & mask));
        meter.spend(2 * RUN as Work).await;
    }
    Ok(shared)
}
