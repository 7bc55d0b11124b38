//! Lists partitions while it builds the graph of live regions.
//!
//! A region that comes up for the first time is searched. When it comes up again, its partitions
//! are read off the graph, which has no dead ends.

use std::ops::Range;

use super::painter::Painter;
use crate::partition::count::regions::{Cutter, EMPTY, Graph, Node, Survey, Visit};
use crate::partition::exact::Step;
use crate::partition::result::Partition;
use crate::partition::runtime::{Meter, OutOfMemory};

#[derive(Debug, Clone)]
pub struct Tour<P: Painter> {
    survey: Survey,
    graph: Graph<P::Group>,
    painter: P,
    k: usize,
    memory: usize,
    /// The graph may lack an edge, and must go before the survey's next step.
    is_full: bool,
    /// How many of the survey's groups the painter has. Most lead nowhere, and never get there.
    painted: usize,
    /// The region that the survey's groups leave, until the painter has them all.
    reached: Option<Node>,
    /// The walk from there: each depth that has edges still to follow, with those.
    walk: Vec<(usize, Range<usize>)>,
    words: Vec<u32>,
}

impl<P: Painter> Tour<P> {
    pub fn new(cutter: Cutter, painter: P, k: usize, memory: usize) -> Self {
        Self {
            survey: Survey::new(cutter, memory),
            graph: Graph::new(),
            painter,
            k,
            memory,
            is_full: false,
            painted: 0,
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
        partition: &mut Partition,
        meter: &Meter,
        mut wants_more: impl FnMut(&Partition) -> bool,
    ) -> Step {
        while !meter.is_due() {
            let labels = partition.raw_labels_mut();
            let is_complete = if !self.walk.is_empty() {
                self.walk_on(labels, meter)
            } else if let Some(node) = self.reached {
                self.catch_up(node, labels, meter)
            } else if self.explore(meter) {
                false
            } else {
                return Step::Exhausted;
            };
            if is_complete {
                self.painter.finish(labels, meter);
                if !wants_more(partition) {
                    return Step::Found;
                }
            }
        }
        Step::Paused
    }

    /// Gives the painter the group of the walk's next edge, and returns whether the partition is complete.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "a call costs a tenth of a result")]
    fn walk_on(&mut self, labels: &mut [u32], meter: &Meter) -> bool {
        let Some((depth, places)) = self.walk.last_mut() else { return false };
        let (depth, edge) = (*depth, self.graph.edge(places.start));
        places.start += 1;
        if places.start == places.end {
            self.walk.pop();
        }
        if depth + 2 != self.k {
            self.painter.put(depth, edge.group, labels, meter);
            return self.enter(edge.rest, depth + 1);
        }
        let last = || self.graph.edge(self.graph.edges_of(edge.rest).start).group;
        self.painter.put_last_two(depth, edge.group, last, labels, meter);
        true
    }

    /// Goes on into a region at this depth, and returns whether it is empty.
    #[inline]
    fn enter(&mut self, node: Node, depth: usize) -> bool {
        if node != EMPTY {
            if depth + 2 < self.k {
                self.graph.prefetch_after(node);
            }
            self.walk.push((depth, self.graph.edges_of(node)));
        }
        node == EMPTY
    }

    /// Gives the painter one more of the survey's groups, and returns whether the partition is complete.
    #[inline(never)]
    fn catch_up(&mut self, node: Node, labels: &mut [u32], meter: &Meter) -> bool {
        let group = self.survey.cutter.group(self.painted, &mut self.words);
        self.painter.put_sites(self.painted, group, labels, meter);
        if self.painted < self.survey.depth() {
            self.painted += 1;
            return false;
        }
        self.reached = None;
        self.enter(node, self.painted + 1)
    }

    /// Takes one step of the survey, and returns whether there was one.
    #[inline(never)]
    fn explore(&mut self, meter: &Meter) -> bool {
        if self.is_full {
            // The regions to come are more like the recent ones than like the first, so a fresh
            // start serves better than a graph that can't grow.
            self.survey.forget(self.memory);
            self.painter.forget();
            self.graph = Graph::new();
            meter.charge(1000);
        }
        let recorded = match self.survey.advance(meter) {
            Ok(Visit::Enter) if self.survey.remembers() => self.graph.open(&mut self.survey.budget),
            Ok(Visit::Enter | Visit::Pause) => Ok(()),
            Ok(Visit::Reach(node)) => {
                self.reached = Some(node);
                self.graph.link(node, &mut self.painter, &mut self.survey, meter)
            }
            Ok(Visit::Leave) if self.survey.depth() == 0 => return false,
            Ok(Visit::Leave) => self.graph.close(&mut self.painter, &mut self.survey, meter),
            Err(OutOfMemory) => Err(OutOfMemory),
        };
        self.is_full = recorded.is_err();
        self.painted = self.painted.min(self.survey.depth());
        true
    }
}
