//! What each node costs in each group. The moves from an old plan are one case: a cell costs 1 in all groups but its old one.

use std::ops::Range;

use smallvec::SmallVec;

use super::Problem;
use crate::partition::graph::{GroupId, HOLE, Node, Place};
use crate::partition::result::Labelling;
use crate::runtime::{Meter, Stop, Work};

/// Local search keeps up to three copies of a cost.
const BYTES_PER_ENTRY: u64 = 32;

/// A node has a base cost, and a row of the groups in which it saves some of that. Groups go by the user's numbers, until
/// the costs are [`restricted`](Self::restricted).
#[derive(Clone)]
pub struct Costs {
    /// By node. Empty if nothing costs anything.
    bases: Vec<i64>,
    /// By node, and one more: where its row begins.
    starts: Vec<u32>,
    /// It is empty if the costs are dense, so that each row has every group in turn.
    groups: Vec<GroupId>,
    savings: Vec<i64>,
    pub is_dense: bool,
    /// By group, if they are known: what it pays for a unit of each quantity. With these added to the costs, the cheapest
    /// groups of all nodes are about balanced.
    pub prices: Vec<SmallVec<[f64; 3]>>,
    /// How much a cost typically differs between neighbours.
    pub grain: f64,
}

impl Costs {
    pub const NONE: Self = Self {
        bases: Vec::new(),
        starts: Vec::new(),
        groups: Vec::new(),
        savings: Vec::new(),
        is_dense: false,
        prices: Vec::new(),
        grain: 1.0,
    };

    /// Asks for the cost of each place in each group, once. It is a stop if they take more than this much memory.
    pub fn of_places(
        problem: &Problem,
        cost: &dyn Fn(Place, usize) -> u32,
        memory: usize,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let graph = &problem.graph;
        let k = problem.k;
        let entries = problem.total.size * k as u64;
        if entries > u64::from(u32::MAX) || entries * BYTES_PER_ENTRY > memory as u64 {
            return Err(Stop::MemoryLimit);
        }
        let mut costs = Self {
            starts: vec![0],
            savings: meter.filled(0, entries as usize)?,
            is_dense: true,
            ..Self::NONE
        };
        meter.for_each(graph.nodes(), 2, |node| {
            costs.starts.push(costs.starts[node] + k as u32 * u32::from(graph.is_cell(node)));
        })?;
        let mut places = Vec::new();
        graph.in_reading_order(meter, |place, node| places.push((place, node)))?;
        for (place, node) in places {
            let row = costs.row(node);
            for (group, saving) in costs.savings[row].iter_mut().enumerate() {
                *saving -= i64::from(meter.call(|| cost(place, group)));
                meter.spend(15)?;
            }
        }
        for node in graph.nodes() {
            let row = costs.row(node);
            let base = -costs.savings[row.clone()].iter().min().unwrap_or(&0);
            meter.for_each(&mut costs.savings[row], 1, |saving| *saving += base)?;
            costs.bases.push(base);
        }
        Ok(costs)
    }

    /// The moves from a plan, which has the grid's rows and columns. A cell that is a hole there costs nothing.
    pub fn of_moves(problem: &Problem, plan: &Labelling, meter: &Meter) -> Result<Self, Stop> {
        let len = problem.graph.len();
        let labels = &plan.labels;
        let mut costs = Self { bases: meter.filled(0, len)?, starts: vec![0], ..Self::NONE };
        // By node: the old group of its first cell, and its cells in that. Only a merged node can have `others`.
        let mut firsts = meter.filled((HOLE, 0), len)?;
        let mut others = Vec::new();
        problem.graph.in_reading_order(meter, |place, node| {
            costs.bases[node] += i64::from(labels[place] != HOLE);
            match (labels[place], &mut firsts[node]) {
                (old, _) if old as usize >= problem.k => {}
                (old, first) if first.1 == 0 || first.0 == old => *first = (old, first.1 + 1),
                (old, _) => others.push(u64::from(node.0) << 32 | u64::from(old)),
            }
        })?;
        others.sort_unstable();
        let mut others = others.chunk_by(u64::eq).peekable();
        for ((old, cells), node) in firsts.into_iter().zip(0..) {
            costs.add_saving(GroupId(old), cells.into());
            while let Some(same) = others.next_if(|same| same[0] >> 32 == node) {
                costs.add_saving(GroupId(same[0] as u32), same.len() as i64);
            }
            costs.starts.push(costs.savings.len() as u32);
            meter.spend(6)?;
        }
        Ok(costs)
    }

    fn add_saving(&mut self, group: GroupId, saving: i64) {
        if saving > 0 {
            self.groups.push(group);
            self.savings.push(saving);
        }
    }

    /// The costs of some `groups`, which are then numbered in that order, on a graph whose nodes are `nodes` here. `place`
    /// gives a group's place among them.
    pub fn restricted(
        &self,
        nodes: &[Node],
        groups: &[GroupId],
        place: &dyn Fn(GroupId) -> Option<GroupId>,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let prices = groups.iter().filter_map(|group| self.prices.get(group.index())).cloned().collect();
        let mut costs =
            Self { starts: vec![0], is_dense: self.is_dense, prices, grain: self.grain, ..Self::NONE };
        for &node in nodes.iter().take_while(|_| !self.is_empty()) {
            let row = &self.savings[self.row(node)];
            let start = costs.savings.len();
            if self.is_dense {
                costs.savings.extend(groups.iter().filter_map(|group| row.get(group.index())));
            } else {
                for (place, saving) in self.savings(node).filter_map(|entry| Some((place(entry.0)?, entry.1)))
                {
                    costs.add_saving(place, saving);
                }
            }
            costs.bases.push(self.bases.get(node.index()).copied().unwrap_or(0));
            costs.starts.push(costs.savings.len() as u32);
            meter.spend(8 + 2 * (costs.savings.len() - start) as Work)?;
        }
        Ok(costs)
    }

    /// The same costs, for groups that have these numbers in turn.
    pub fn in_order(&self, numbers: &[u32], meter: &Meter) -> Result<Self, Stop> {
        let mut places = meter.filled(GroupId::NONE, numbers.len())?;
        meter.for_each(numbers.iter().zip(0..), 2, |(&number, place)| {
            places[number as usize] = GroupId(place);
        })?;
        let nodes: Vec<Node> = Node::range(0..self.bases.len()).collect();
        let groups: Vec<GroupId> = numbers.iter().copied().map(GroupId).collect();
        self.restricted(&nodes, &groups, &|group| Some(places[group]), meter)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bases.is_empty()
    }

    /// It is empty for a node that there is not.
    #[inline]
    fn row(&self, node: Node) -> Range<usize> {
        match self.starts.get(node.index()..node.index().saturating_add(2)) {
            Some(&[start, end]) => start as usize..end as usize,
            _ => 0..0,
        }
    }

    #[inline]
    pub fn savings(&self, node: Node) -> impl ExactSizeIterator<Item = (GroupId, i64)> + Clone {
        let row = self.row(node);
        let start = self.row(node).start;
        row.map(move |entry| {
            (
                if self.is_dense { GroupId::new(entry - start) } else { self.groups[entry] },
                self.savings[entry],
            )
        })
    }

    #[inline]
    fn saving(&self, node: Node, group: GroupId) -> i64 {
        if self.is_dense {
            return self.savings[self.starts[node] as usize + group.index()];
        }
        self.savings(node).find(|entry| entry.0 == group).map_or(0, |entry| entry.1)
    }

    #[inline]
    pub fn of(&self, node: Node, group: GroupId) -> i64 {
        self.bases[node] - self.saving(node, group)
    }

    /// What a node costs in a group that saves it nothing.
    pub fn base(&self, node: Node) -> i64 {
        self.bases[node]
    }

    /// What a move adds.
    #[inline]
    pub fn added(&self, node: Node, from: GroupId, to: GroupId) -> i64 {
        self.saving(node, from) - self.saving(node, to)
    }

    #[inline]
    fn paid(&self, group: GroupId, load: &[i64]) -> f64 {
        // A cluster that holds none of some quantity leaves it out, and then has no use for the prices.
        let prices = self.prices.get(group.index()).filter(|prices| prices.len() == load.len());
        prices.map_or(0.0, |prices| prices.iter().zip(load).map(|(price, &load)| price * load as f64).sum())
    }

    /// What a move adds with the prices, in grains. Local search steers by this.
    #[inline]
    pub fn reduced(&self, node: Node, load: &[i64], from: GroupId, to: GroupId) -> f64 {
        (self.added(node, from, to) as f64 + self.paid(to, load) - self.paid(from, load)) / self.grain
    }

    /// The group in which a node is cheapest with the prices, of those that save it anything.
    pub fn favourite(&self, node: Node, load: &[i64]) -> Option<GroupId> {
        let reduced =
            self.savings(node).map(|(group, saving)| (self.paid(group, load) - saving as f64, group));
        reduced.reduce(|best, next| if next.0 < best.0 { next } else { best }).map(|best| best.1)
    }

    /// What a node costs in its cheapest group.
    pub fn least(&self, node: Node) -> i64 {
        self.bases[node] - self.savings(node).map(|entry| entry.1).max().unwrap_or(0)
    }

    /// The group in which a node is cheaper than in all others, if there is one.
    pub fn home(&self, node: Node) -> Option<GroupId> {
        let (group, most) = self.savings(node).max_by_key(|entry| entry.1)?;
        (self.savings(node).filter(|entry| entry.1 == most).count() == 1).then_some(group)
    }

    /// What all cells cost. `labels` are by node.
    pub fn total(&self, problem: &Problem, labels: &[GroupId], meter: &Meter) -> Result<i64, Stop> {
        let cells = problem.graph.cells().take(self.bases.len());
        let mut total = 0;
        meter.for_each(cells, 4, |node| total += self.of(node, labels[node])).map(|()| total)
    }

    /// Whether every cell is at home, so that any change would cost more.
    pub fn force(&self, problem: &Problem, labels: &[GroupId], meter: &Meter) -> Result<bool, Stop> {
        for node in problem.graph.cells() {
            if self.home(node) != Some(labels[node]) {
                return Ok(false);
            }
            meter.spend(3 + 2 * self.row(node).len() as Work)?;
        }
        Ok(true)
    }
}
