//! Lists partitions while it builds the DAG of live regions.
//!
//! A region that comes up for the first time is searched. When it comes up again, its partitions
//! are read off the graph, which has no dead ends.

use std::ops::Range;

use super::writer::LabelWriter;
use crate::partition::count::regions::{EMPTY, MemoEvent, MemoSearch, RegionDag, RegionId};
use crate::partition::exact::{GroupSearch, Step};
use crate::partition::result::Labelling;
use crate::runtime::{Meter, OutOfMemory};

#[derive(Debug, Clone)]
pub struct DagWalk<P: LabelWriter> {
    memo: MemoSearch,
    dag: RegionDag<P::Group>,
    writer: P,
    k: usize,
    memory: usize,
    /// Memory ran out, so the DAG may lack an edge. It must be dropped before the search's next step.
    is_full: bool,
    /// How many of the search's groups the writer has. Most lead nowhere, and never get there.
    written: usize,
    /// The region that the search's groups leave, until the writer has them all.
    reached: Option<RegionId>,
    /// The walk from there: each depth that has edges still to follow, with those.
    walk: Vec<(usize, Range<usize>)>,
    words: Vec<u32>,
}

impl<P: LabelWriter> DagWalk<P> {
    pub fn new(brancher: Box<dyn GroupSearch>, writer: P, k: usize, memory: usize) -> Self {
        Self {
            memo: MemoSearch::new(brancher, memory),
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

    /// Makes `partition`, which is as it last left it, show one result after another, for as long as
    /// `wants_more` says so.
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

    /// Gives the writer the group of the walk's next edge, and returns whether the partition is complete.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "a call costs a tenth of a result")]
    fn walk_on(&mut self, labels: &mut [u32], meter: &Meter) -> bool {
        let Some((depth, places)) = self.walk.last_mut() else { return false };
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
        let last = || self.dag.edge(self.dag.edges_of(edge.rest).start).group;
        self.writer.put_last_two(depth, edge.group, last, labels, meter);
        true
    }

    /// Goes on into a region at this depth, and returns whether it is empty.
    #[inline]
    fn enter(&mut self, region: RegionId, depth: usize) -> bool {
        if region != EMPTY {
            if depth + 2 < self.k {
                self.dag.prefetch_after(region);
            }
            self.walk.push((depth, self.dag.edges_of(region)));
        }
        region == EMPTY
    }

    /// Gives the writer one more of the search's groups, and returns whether the partition is complete.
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
            // The regions to come are more like the recent ones than like the first, so a fresh
            // start serves better than a graph that can't grow.
            self.memo.forget(self.memory);
            self.writer.forget();
            self.dag = RegionDag::new();
            meter.charge(1000);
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
