//! The complete searches that a listing can run: exact cover, or a [`DagWalk`].
//!
//! The walk builds the DAG of live regions while it lists. A region that comes up for the first time is searched. When it comes up
//! again, its partitions are read off the DAG, which has no dead ends. With groups of two:
//!
//! ```text
//! a a . .      a b . .      The first start searches the right half, and finds two partitions.
//! b b . .      a b . .      The second reads those two off the DAG.
//! ```
//!
//! The DAG only saves time, so it may be dropped when memory is full: the search keeps its place, and nothing is repeated or lost. A
//! result that is read off the DAG costs about as much as writing the labels that change.

use std::ops::Range;
use std::sync::Arc;

use super::writer::{LabelWriter, ListWriter, MaskWriter};
use crate::partition::count::regions::{
    CellOrder, EMPTY, MemoEvent, MemoSearch, RegionDag, RegionId, group_search,
};
use crate::partition::exact::cover::{self, CoverSearch};
use crate::partition::exact::{GroupSearch, Step};
use crate::partition::graph::BitLayout;
use crate::partition::model::{Numbering, Problem, Solution, subsets};
use crate::partition::result::{Ended, Labelling};
use crate::runtime::{Budget, MILLISECOND, Meter, OutOfMemory, Settings, Stop, Work, cost};

/// The most work that listing partitions spends on first finding all valid groups, which delays its second result.
const LONGEST_SET_UP: Work = 2000 * MILLISECOND;

/// With fewer groups in a partition, each candidate of exact cover is used too seldom to be worth storing.
const FEWEST_COVER_GROUPS: usize = 4;

/// The most memory for the graph (DAG) of searched regions. A larger one would pause the listing noticeably when it is freed.
const MOST_DAG_BYTES: usize = 1 << 28;

/// A search that reaches every partition. There is a variant for each way of writing labels, so that the inner loop has no
/// indirect call.
#[derive(Debug, Clone)]
pub enum Lister {
    Walk64(Box<DagWalk<MaskWriter<u64>>>),
    Walk128(Box<DagWalk<MaskWriter<u128>>>),
    Walk(Box<DagWalk<ListWriter>>),
    Cover(Box<CoverSearch>),
}

impl Lister {
    pub fn new(
        places: usize,
        problem: &Arc<Problem>,
        first: &Solution,
        settings: Settings,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        // Exact cover is used only on large maps where sums or the user's rules exclude groups. Otherwise its choice of the
        // hardest cell is no better than the first free cell, or gains less than remembering regions does.
        let budget = &Budget::new(settings.memory);
        if (problem.heaviest > 0 || problem.candidates.is_some())
            && BitLayout::of::<u128>(problem.graph.lattice()).is_none()
            && problem.k >= FEWEST_COVER_GROUPS
            && cover::listing_cost(problem).is_some_and(|cost| cost <= LONGEST_SET_UP)
            && let Ok(Some(matrix)) = Ended::split(meter.finish(cover::matrix(problem, budget, meter)))?
        {
            let mut cover = Box::new(CoverSearch::new(problem, matrix, settings.seed, meter)?);
            cover.start_at(first, meter)?;
            return Ok(Self::Cover(cover));
        }
        let search = group_search(problem, order(places, problem), LONGEST_SET_UP, budget, meter)?;
        Self::dag_walk(places, problem, search, budget.left(), meter)
    }

    pub fn dag_walk(
        places: usize,
        problem: &Arc<Problem>,
        search: Box<dyn GroupSearch>,
        memory: usize,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let k = problem.k;
        let memory = memory.min(MOST_DAG_BYTES);
        let is_in_order = search.is_in_reading_order();
        Ok(if is_in_order && MaskWriter::<u64>::accepts(places, problem) {
            Self::Walk64(Box::new(DagWalk::new(search, MaskWriter::new(problem, meter)?, k, memory)))
        } else if is_in_order && MaskWriter::<u128>::accepts(places, problem) {
            Self::Walk128(Box::new(DagWalk::new(search, MaskWriter::new(problem, meter)?, k, memory)))
        } else {
            Self::Walk(Box::new(DagWalk::new(search, ListWriter::new(places, problem, meter)?, k, memory)))
        })
    }

    /// About the most work that [`new`](Self::new) takes.
    pub fn set_up(problem: &Problem) -> Work {
        subsets::estimate(problem)
            .map(|estimate| estimate.cost)
            .filter(|&cost| cost <= LONGEST_SET_UP)
            .unwrap_or(0)
    }

    /// Writes the next partition, unless that takes more than about `patience`.
    pub fn next(
        &mut self,
        problem: &Problem,
        numbering: &mut Numbering,
        patience: Work,
        meter: &Meter,
    ) -> Result<Step, Stop> {
        let start = meter.total();
        loop {
            let step = if let Self::Cover(cover) = self {
                let step = cover.advance(meter);
                if step == Step::Found {
                    numbering.write(problem, cover.solution(), meter)?;
                }
                step
            } else {
                self.stream(&mut numbering.labelling, meter, |_| false)
            };
            if step != Step::Paused || meter.total() - start >= patience {
                return Ok(step);
            }
            meter.spend(0)?;
        }
    }

    /// Shows partitions to `wants_more` until it says no or the slice ends. With exact cover this shows none and returns
    /// `Paused`, because numbering its groups may be stopped by a limit, which this can't report.
    #[inline]
    pub fn stream(
        &mut self,
        partition: &mut Labelling,
        meter: &Meter,
        wants_more: impl FnMut(&mut Labelling) -> bool,
    ) -> Step {
        match self {
            Self::Walk64(walk) => walk.advance(partition, meter, wants_more),
            Self::Walk128(walk) => walk.advance(partition, meter, wants_more),
            Self::Walk(walk) => walk.advance(partition, meter, wants_more),
            Self::Cover(_) => Step::Paused,
        }
    }
}

/// The order in which the listing covers the cells. Reading order saves numbering the groups, but makes more regions, and far
/// more along long rows. It pays only where no sums rule groups out, since results then come faster than they could be numbered.
fn order(places: usize, problem: &Problem) -> CellOrder {
    let has_short_rows = problem
        .graph
        .lattice()
        .is_none_or(|lattice| !lattice.transposed || 2 * lattice.height <= 3 * lattice.width);
    let streams = problem.heaviest == 0 && MaskWriter::<u128>::accepts(places, problem);
    if streams && has_short_rows { CellOrder::Reading } else { CellOrder::Corner }
}

/// Lists by searching new regions, and by walking through the DAG of those that it has searched before.
#[derive(Debug, Clone)]
pub struct DagWalk<P: LabelWriter> {
    memo: MemoSearch,
    dag: RegionDag<P::Group>,
    writer: P,
    k: usize,
    /// The bytes that the tables of searched regions may take. When they are full, they are dropped and begun again.
    memory: usize,
    /// Memory ran out, so the graph of searched regions may lack an edge. It must be dropped before the search's next step.
    is_full: bool,
    /// How many of the search's current groups have been passed on to be written as labels. Most groups lead to no partition, and
    /// are never written.
    written: usize,
    /// The live region that the search has just reached. It waits here until the groups that lead to it are written as labels.
    reached: Option<RegionId>,
    /// While partitions are read off the graph of searched regions: the regions on the current path that still have edges to
    /// follow, deepest last.
    walk: Vec<UnwalkedEdges>,
    /// Scratch space for one group, as its class and then its nodes.
    words: Vec<u32>,
}

#[derive(Debug, Clone)]
struct UnwalkedEdges {
    /// The number of groups before the region that these edges leave.
    depth: usize,
    /// The indices of the region's edges that are still to be followed, each of which is a group. The range is never empty.
    places: Range<usize>,
}

impl<P: LabelWriter> DagWalk<P> {
    pub fn new(search: Box<dyn GroupSearch>, writer: P, k: usize, memory: usize) -> Self {
        Self {
            memo: MemoSearch::new(search, memory),
            dag: RegionDag::new(),
            writer,
            k,
            memory,
            is_full: false,
            written: 0,
            reached: None,
            walk: Vec::new(),
            words: Vec::new(),
        }
    }

    /// Makes `partition` show one result after another, for as long as `wants_more` says so. Only the labels that change are
    /// written, so the caller must not change them between calls.
    #[inline]
    pub fn advance(
        &mut self,
        partition: &mut Labelling,
        meter: &Meter,
        mut wants_more: impl FnMut(&mut Labelling) -> bool,
    ) -> Step {
        while !meter.is_due() {
            let labels = &mut partition.labels[..];
            let is_complete = if !self.walk.is_empty() {
                self.walk_on(labels, meter)
            } else if let Some(region) = self.reached {
                self.catch_up(region, labels, meter)
            } else if self.explore(meter) {
                false
            } else {
                return Step::Exhausted;
            };
            if is_complete {
                self.writer.finish(labels, meter);
                if !wants_more(partition) {
                    return Step::Found;
                }
            }
        }
        Step::Paused
    }

    /// Follows the next edge in the graph of searched regions, writes its group, and returns whether the partition is complete.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "a call costs a tenth of a result")]
    fn walk_on(&mut self, labels: &mut [u32], meter: &Meter) -> bool {
        let Some(UnwalkedEdges { depth, places }) = self.walk.last_mut() else { return false };
        let depth = *depth;
        let edge = self.dag.edge(places.start);
        places.start += 1;
        if places.start == places.end {
            self.walk.pop();
        }
        if depth + 2 != self.k {
            self.writer.put(depth, edge.group, labels, meter);
            return self.enter(edge.rest, depth + 1);
        }
        // Only two groups are left, so the last one is all the cells outside this edge's group. Both are written at once.
        let last = || self.dag.edge(self.dag.edges_of(edge.rest).start).group;
        self.writer.put_last_two(depth, edge.group, last, labels, meter);
        true
    }

    /// Begins to read off the stored partitions of a region, after `depth` groups. Returns whether the region is empty.
    #[inline]
    fn enter(&mut self, region: RegionId, depth: usize) -> bool {
        if region != EMPTY {
            if depth + 2 < self.k {
                self.dag.prefetch_after(region);
            }
            self.walk.push(UnwalkedEdges { depth, places: self.dag.edges_of(region) });
        }
        region == EMPTY
    }

    /// Writes one more of the groups by which the search reached `region`, and returns whether the partition is complete.
    #[inline(never)]
    fn catch_up(&mut self, region: RegionId, labels: &mut [u32], meter: &Meter) -> bool {
        let group = self.memo.group(self.written, &mut self.words);
        self.writer.put_nodes(self.written, group, labels, meter);
        if self.written < self.memo.depth() {
            self.written += 1;
            return false;
        }
        self.reached = None;
        self.enter(region, self.written + 1)
    }

    /// Takes one step of the search, and returns whether there was one.
    #[inline(never)]
    fn explore(&mut self, meter: &Meter) -> bool {
        if self.is_full {
            // Memory is full, so forget all searched regions. Those to come are more like the recent ones than like the first, so
            // starting again serves better than keeping a table that can't grow.
            self.memo.forget(self.memory);
            self.writer.forget();
            self.dag = RegionDag::new();
            meter.charge(cost::ATTEMPT);
        }
        let recorded = match self.memo.advance(meter) {
            Ok(MemoEvent::Enter) if self.memo.remembers() => self.dag.open(&self.memo.budget),
            Ok(MemoEvent::Enter | MemoEvent::Pause) => Ok(()),
            Ok(MemoEvent::Reach(region)) => {
                self.reached = Some(region);
                self.dag.link(region, &mut self.writer, &mut self.memo, meter)
            }
            Ok(MemoEvent::Leave) if self.memo.depth() == 0 => return false,
            Ok(MemoEvent::Leave) => self.dag.close(&mut self.writer, &mut self.memo, meter),
            Err(OutOfMemory) => Err(OutOfMemory),
        };
        self.is_full = recorded.is_err();
        self.written = self.written.min(self.memo.depth());
        true
    }
}
