//! Counts what lies behind one or two cut cells.
//!
//! Take out c cells. At most c groups pass through them, and every other group lies whole within one
//! of the pieces that are left. So the pieces must have room for k − c groups, and whatever those
//! can't cover must fit into the c.

use super::pieces::{Filling, Piece, Stock};
use crate::Adjacency;
use crate::partition::model::{NONE, Problem};
use crate::partition::result::{Blockage, Cut, Shortfall};
use crate::partition::rules::Amount;
use crate::partition::runtime::Meter;

pub fn bytes(problem: &Problem) -> u64 {
    let per_cell = size_of::<Visit>() + size_of::<Split>() + size_of::<Piece>();
    4 * problem.layout.site_count() as u64 + per_cell as u64 * problem.total.size
}

pub async fn check_cells(problem: &Problem, meter: &Meter) -> Result<(), Blockage> {
    Scan::new(problem).run(None, meter).await
}

pub async fn check_pairs(problem: &Problem, meter: &Meter) -> Result<(), Blockage> {
    let mut scan = Scan::new(problem);
    for site in problem.layout.span() {
        meter.spend(if problem.is_cell[site] { 100 } else { 1 }).await;
        if problem.is_cell[site] && (problem.pin(site).is_some() || is_in_narrows(problem, site)) {
            scan.run(Some(site), meter).await?;
        }
    }
    Ok(())
}

/// Whether a cell can be one of two that are both needed to cut the grid.
fn is_in_narrows(problem: &Problem, site: usize) -> bool {
    let is_partner = |other| parts_ring(problem, site, other) && parts_ring(problem, other, site);
    parts_ring(problem, site, site)
        || ring(problem, site).into_iter().any(|other| problem.is_cell[other] && is_partner(other))
}

/// Clockwise from the site above, so that the sides are at even places.
fn ring(problem: &Problem, site: usize) -> [usize; 8] {
    let (above, below) = (site - problem.layout.stride(), site + problem.layout.stride());
    [above, above + 1, site + 1, below + 1, below, below - 1, site - 1, above - 1]
}

/// Whether the neighbours of `site`, other than `gone`, can't all be joined within its ring.
fn parts_ring(problem: &Problem, site: usize, gone: usize) -> bool {
    let is_open = ring(problem, site).map(|other| problem.is_cell[other] && other != gone);
    let arcs_from = |side: usize| {
        let (here, corner, next) = (is_open[side], is_open[side + 1], is_open[(side + 2) % 8]);
        match problem.adjacency {
            Adjacency::Four => here && !(corner && next),
            Adjacency::Eight => (here || corner) && !next,
        }
    };
    [0, 2, 4, 6].into_iter().filter(|&side| arcs_from(side)).count() > 1
}

/// A cell, and the dead ends that hang from it.
#[derive(Clone, Copy)]
struct Split {
    site: u32,
    island: u32,
    /// The dead ends and the cell itself.
    behind: Piece,
    filling: Filling,
}

/// A cell on the path of the depth-first search.
struct Visit {
    split: Split,
    next_step: u32,
    /// The earliest cell that its subtree touches.
    low: u32,
    subtree: Piece,
}

/// Finds every cut cell in one depth-first search (Hopcroft and Tarjan, 1973).
struct Scan<'a> {
    problem: &'a Problem,
    stock: Stock,
    /// By site: when it was reached, or 0 if not yet. Walls come after everything.
    order: Vec<u32>,
    clock: u32,
    path: Vec<Visit>,
    splits: Vec<Split>,
    islands: Vec<Piece>,
}

impl<'a> Scan<'a> {
    fn new(problem: &'a Problem) -> Self {
        // Reserved in full, since growing would overshoot. Most of it is never touched.
        let cells = problem.total.size as usize;
        Self {
            problem,
            stock: Stock::of(problem),
            order: Vec::with_capacity(problem.layout.site_count()),
            clock: 0,
            path: Vec::with_capacity(cells),
            splits: Vec::with_capacity(cells),
            islands: Vec::with_capacity(cells),
        }
    }

    /// With `gone` taken out, tries every cut cell and every pin as the last cell of the cut.
    async fn run(&mut self, gone: Option<usize>, meter: &Meter) -> Result<(), Blockage> {
        self.reset(gone, meter).await;
        let mut all = Filling::default();
        for root in self.problem.layout.span() {
            if self.order[root] == 0 {
                let island = self.explore(root, meter).await;
                all = all + self.stock.fill(island);
                self.islands.push(island);
            }
            meter.spend(2).await;
        }
        for split in &self.splits {
            let island = self.islands[split.island as usize];
            let rest = self.stock.fill(island - split.behind);
            judge(
                self.problem,
                split.site as usize,
                gone,
                all - self.stock.fill(island) + rest + split.filling,
            )?;
            meter.spend(50).await;
        }
        Ok(())
    }

    async fn reset(&mut self, gone: Option<usize>, meter: &Meter) {
        self.order.clear();
        for chunk in self.problem.is_cell.chunks(1 << 12) {
            self.order.extend(chunk.iter().map(|&is_cell| if is_cell { 0 } else { NONE }));
            meter.spend(chunk.len() as u64 / 2).await;
        }
        if let Some(gone) = gone {
            self.order[gone] = NONE;
        }
        self.clock = 0;
        self.splits.clear();
        self.islands.clear();
    }

    /// Records the splits of the island at `root`, and gives that island.
    async fn explore(&mut self, root: usize, meter: &Meter) -> Piece {
        let problem = self.problem;
        let mut visit = self.enter(root);
        loop {
            let site = visit.split.site as usize;
            if let Some(&step) = problem.steps.get(visit.next_step as usize) {
                visit.next_step += 1;
                let other = site.wrapping_add(step);
                if self.order[other] == 0 {
                    self.path.push(visit);
                    visit = self.enter(other);
                    meter.spend(20).await;
                } else {
                    visit.low = visit.low.min(self.order[other]);
                }
                continue;
            }
            if visit.split.filling.pieces > 0 || problem.pin(site).is_some() {
                self.splits.push(visit.split);
            }
            let Some(mut parent) = self.path.pop() else { return visit.subtree };
            parent.low = parent.low.min(visit.low);
            parent.subtree = parent.subtree + visit.subtree;
            if visit.low >= self.order[parent.split.site as usize] {
                parent.split.behind = parent.split.behind + visit.subtree;
                parent.split.filling = parent.split.filling + self.stock.fill(visit.subtree);
            }
            visit = parent;
            meter.spend(20).await;
        }
    }

    #[inline]
    fn enter(&mut self, site: usize) -> Visit {
        self.clock += 1;
        self.order[site] = self.clock;
        let (cell, island) = (Piece::of_cell(self.problem, site), self.islands.len() as u32);
        let split = Split { site: site as u32, island, behind: cell, filling: Filling::default() };
        Visit { split, next_step: 0, low: self.clock, subtree: cell }
    }
}

/// Whether the groups through `site` and `other` can make up for what `filling` lacks.
fn judge(problem: &Problem, site: usize, other: Option<usize>, filling: Filling) -> Result<(), Blockage> {
    let (mut through, mut room, mut left) = (0, Amount::default(), filling.left);
    let is_one_group =
        other.is_some_and(|other| problem.pin(site).is_some() && problem.pin(site) == problem.pin(other));
    for cell in other.into_iter().chain([site]) {
        left += problem.amount(cell);
        if through == 0 || !is_one_group {
            let bounds = problem.pin(cell).map_or(problem.hull, |class| problem.classes[class].bounds);
            room += Amount { size: bounds.size.max, sum: bounds.sum.max };
            through += 1;
        }
    }
    let cut = || Cut {
        cell: problem.layout.cell_of(site),
        other: other.map(|other| problem.layout.cell_of(other)),
        pieces: filling.pieces.into(),
    };
    if left.size > room.size {
        Err(Blockage::DeadEnds { cut: cut(), cells: Some(Shortfall { needed: left.size, most: room.size }) })
    } else if left.sum > room.sum {
        Err(Blockage::DeadEnds { cut: cut(), cells: None })
    } else if filling.groups as usize + through < problem.k {
        Err(Blockage::SmallPieces { cut: cut(), groups: filling.groups.into(), k: problem.k })
    } else {
        Ok(())
    }
}
