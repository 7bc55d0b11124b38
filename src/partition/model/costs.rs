//! What each node costs in each group.
//!
//! A node has a *base* cost, and a row of *savings*: what it costs less than that in some groups. The user's own costs are
//! *dense*, with a saving for every group. The moves from an old plan are sparse: a cell has the base cost 1, and saves 1 in its
//! old group.

use smallvec::SmallVec;

use super::Problem;
use crate::partition::graph::{GroupId, HOLE, NodeId, Place};
use crate::partition::result::Labelling;
use crate::rows::Rows;
use crate::runtime::{Meter, Random, Stop, cost, square};

/// The bytes that the cost of one node in one group is taken to need. Local search keeps up to three copies of the costs.
const BYTES_PER_ENTRY: u64 = 32;

/// The cost of each node in each group. Groups go by the user's numbers, until the costs are [`restricted`](Self::restricted).
#[derive(Clone)]
pub struct Costs {
    /// The most that each node can cost, from which its `savings` are subtracted. The table is empty if there are no costs.
    bases: Vec<i64>,
    /// For each node, how much less than `bases[node]` it costs in each of some groups, or `None` if there are no costs.
    savings: Option<Rows<i64>>,
    /// The group that each entry of `savings` is for. It is empty if `is_dense`, because each node then has an entry for every
    /// group.
    groups: Vec<GroupId>,
    pub is_dense: bool,
    /// What each group pays for a unit of each quantity, or nothing if no prices are known. With the prices added to the costs,
    /// putting every node into its cheapest group gives groups that are about balanced.
    pub prices: Vec<SmallVec<[f64; 3]>>,
    /// How much a group's cost typically differs between two neighbours. Differences that dwarf the small ones are left out, so
    /// that local search treats those as bars.
    pub grain: f64,
    /// The grain with all differences counted. At this scale local search can trade one bar for another.
    pub coarse_grain: f64,
    /// Whether the objective is the sum of these costs and the border. Otherwise the border only breaks ties.
    pub adds_border: bool,
}

impl Costs {
    /// Nothing costs anything.
    pub const NONE: Self = Self {
        bases: Vec::new(),
        savings: None,
        groups: Vec::new(),
        is_dense: false,
        prices: Vec::new(),
        grain: 1.0,
        coarse_grain: 1.0,
        adds_border: false,
    };

    /// Asks for the cost of each place in each group, once. Stops if the costs would take more than this much memory.
    pub fn of_places(
        problem: &Problem,
        cost_of: &dyn Fn(Place, usize) -> u32,
        memory: usize,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let graph = &problem.graph;
        let entries = problem.total.size * problem.k as u64;
        if entries > u64::from(u32::MAX) || entries * BYTES_PER_ENTRY > memory as u64 {
            return Err(Stop::MemoryLimit);
        }
        let mut savings = Rows::with_capacity(graph.len(), entries as usize);
        for node in graph.nodes() {
            let groups = if graph.is_cell(node) { problem.k } else { 0 };
            savings.push_row(std::iter::repeat_n(0, groups));
            meter.spend(cost::times(1 + groups, cost::SCAN))?;
        }
        // A merged node has several places, whose costs add up.
        let mut places = Vec::new();
        graph.in_reading_order(meter, |place, node| places.push((place, node)))?;
        for (place, node) in places {
            meter.for_each(
                savings[node.index()].iter_mut().enumerate(),
                cost::VISIT,
                |(group, saving)| {
                    *saving -= i64::from(meter.call(|| cost_of(place, group)));
                },
            )?;
        }
        let mut bases = Vec::with_capacity(graph.len());
        for node in graph.nodes() {
            let row = &mut savings[node.index()];
            let base = -row.iter().min().unwrap_or(&0);
            meter.for_each(row, cost::SCAN, |saving| *saving += base)?;
            bases.push(base);
        }
        Ok(Self { bases, savings: Some(savings), is_dense: true, ..Self::NONE })
    }

    /// Costs that count the cells which leave their group in an old plan: a cell costs 0 in its old group, and 1 in any other. A
    /// cell that is a hole in the plan costs nothing.
    pub fn of_moves(problem: &Problem, plan: &Labelling, meter: &Meter) -> Result<Self, Stop> {
        let len = problem.graph.len();
        let labels = &plan.labels;
        let mut bases = meter.filled(0, len)?;
        // For each node, the old group of its first cell, and how many of its cells were in that group.
        let mut firsts = meter.filled((HOLE, 0_u32), len)?;
        // A pair (node, old group) for each cell of a merged node whose old group differs from that of the node's first cell.
        let mut others = Vec::new();
        problem.graph.in_reading_order(meter, |place, node| {
            let old = labels[place];
            let (first, cells) = firsts[node];
            bases[node] += i64::from(old != HOLE);
            if old as usize >= problem.k {
                return;
            }
            if cells == 0 || first == old {
                firsts[node] = (old, cells + 1);
            } else {
                others.push((node, old));
            }
        })?;
        others.sort_unstable();
        let mut others = others.chunk_by(PartialEq::eq).peekable();
        let mut savings = Rows::default();
        let mut groups = Vec::new();
        for (node, (old, cells)) in problem.graph.nodes().zip(firsts) {
            if cells > 0 {
                groups.push(GroupId(old));
                savings.push(cells.into());
            }
            while let Some(same) = others.next_if(|same| same[0].0 == node) {
                groups.push(GroupId(same[0].1));
                savings.push(same.len() as i64);
            }
            savings.end_row();
            meter.spend(cost::TOUCH)?;
        }
        Ok(Self { bases, savings: Some(savings), groups, ..Self::NONE })
    }

    /// The costs for a smaller problem, whose node i is `nodes[i]` here and whose group i is `groups[i]`. `index_of` gives the
    /// index of a group in `groups`, if it is there.
    pub fn restricted(
        &self,
        nodes: &[NodeId],
        groups: &[GroupId],
        index_of: &dyn Fn(GroupId) -> Option<GroupId>,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        if self.is_empty() {
            return Ok(Self::NONE);
        }
        let prices = groups.iter().filter_map(|group| self.prices.get(group.index())).cloned().collect();
        let mut costs = Self { bases: Vec::new(), savings: None, groups: Vec::new(), prices, ..*self };
        let mut savings = Rows::default();
        for &node in nodes {
            if self.is_dense {
                let (_, row) = self.row(node);
                savings.push_row(groups.iter().filter_map(|group| row.get(group.index()).copied()));
            } else {
                for (group, saving) in self.savings(node) {
                    if let Some(index) = index_of(group) {
                        costs.groups.push(index);
                        savings.push(saving);
                    }
                }
                savings.end_row();
            }
            meter.spend(cost::edges(savings[costs.bases.len()].len()))?;
            costs.bases.push(self.bases.get(node.index()).copied().unwrap_or(0));
        }
        Ok(Self { savings: Some(savings), ..costs })
    }

    /// The costs for a solution whose group i has the number `numbers[i]`.
    pub fn in_order(&self, numbers: &[u32], meter: &Meter) -> Result<Self, Stop> {
        let mut indices = meter.filled(GroupId::NONE, numbers.len())?;
        meter.for_each(numbers.iter().zip(0..), cost::SCAN, |(&number, index)| {
            indices[number as usize] = GroupId(index);
        })?;
        let nodes: Vec<NodeId> = NodeId::range(0..self.bases.len()).collect();
        let groups: Vec<GroupId> = numbers.iter().copied().map(GroupId).collect();
        self.restricted(&nodes, &groups, &|group| Some(indices[group]), meter)
    }

    /// Draws the grain for one try of local search, between `grain` and `coarse_grain` and mostly near the first. No one
    /// temperature suits costs that span many powers of ten, so different tries use different scales.
    pub fn draw_grain(&mut self, random: &mut Random) {
        if self.coarse_grain > self.grain {
            self.grain *= libm::pow(self.coarse_grain / self.grain, square(random.unit().into()));
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bases.is_empty()
    }

    /// The index in `groups` at which a node's entries begin, and what the node saves in each of those groups against its base
    /// cost. `NodeId::NONE` has no entries.
    #[inline]
    fn row(&self, node: NodeId) -> (usize, &[i64]) {
        match &self.savings {
            Some(rows) if node.index() < rows.len() => (rows.span(node.index()).start, &rows[node.index()]),
            _ => (0, &[]),
        }
    }

    /// The groups for which a node has an entry, each with how much less than its base cost the node costs there.
    #[inline]
    pub fn savings(&self, node: NodeId) -> impl ExactSizeIterator<Item = (GroupId, i64)> + Clone {
        let (start, row) = self.row(node);
        row.iter().enumerate().map(move |(index, &saving)| {
            let group = if self.is_dense { GroupId::new(index) } else { self.groups[start + index] };
            (group, saving)
        })
    }

    #[inline]
    fn saving(&self, node: NodeId, group: GroupId) -> i64 {
        if self.is_dense {
            return self.row(node).1[group];
        }
        self.savings(node).find(|&(own, _)| own == group).map_or(0, |(_, saving)| saving)
    }

    #[inline]
    pub fn of(&self, node: NodeId, group: GroupId) -> i64 {
        self.bases[node] - self.saving(node, group)
    }

    /// A node's base cost: the most that it can cost, which is what it costs in a group for which it has no entry.
    pub fn base(&self, node: NodeId) -> i64 {
        self.bases[node]
    }

    /// What moving a node from one group to another adds to the cost.
    #[inline]
    pub fn added(&self, node: NodeId, from: GroupId, to: GroupId) -> i64 {
        self.saving(node, from) - self.saving(node, to)
    }

    /// What a group is charged for holding `load`, at its prices (the Lagrange multipliers that steer groups towards balance).
    #[inline]
    pub fn paid(&self, group: GroupId, load: &[i64]) -> f64 {
        // A subproblem of a few groups drops any quantity that its cells have none of. The prices then don't match the load, and
        // count as 0.
        let prices = self.prices.get(group.index()).filter(|prices| prices.len() == load.len());
        prices.map_or(0.0, |prices| prices.iter().zip(load).map(|(price, &load)| price * load as f64).sum())
    }

    /// What moving a node adds to the cost, with the groups' prices (Lagrange multipliers) for its load included. The unit is
    /// `grain`, the typical difference in cost between neighbours. Local search steers by this.
    #[inline]
    pub fn reduced(&self, node: NodeId, load: &[i64], from: GroupId, to: GroupId) -> f64 {
        (self.added(node, from, to) as f64 + self.paid(to, load) - self.paid(from, load)) / self.grain
    }

    /// Of the groups for which a node has an entry, the cheapest once each group's price for the node's `load` is added.
    pub fn favourite(&self, node: NodeId, load: &[i64]) -> Option<GroupId> {
        let reduced =
            self.savings(node).map(|(group, saving)| (self.paid(group, load) - saving as f64, group));
        reduced.reduce(|best, next| if next.0 < best.0 { next } else { best }).map(|best| best.1)
    }

    /// What a node costs in its cheapest group.
    pub fn least(&self, node: NodeId) -> i64 {
        self.bases[node] - self.savings(node).map(|entry| entry.1).max().unwrap_or(0)
    }

    /// A node's *home*: the group in which it is cheaper than in all others, if there is one.
    pub fn home(&self, node: NodeId) -> Option<GroupId> {
        let (group, most) = self.savings(node).max_by_key(|entry| entry.1)?;
        (self.savings(node).filter(|entry| entry.1 == most).count() == 1).then_some(group)
    }

    /// What all cells cost, where `labels` has the group of each node.
    pub fn total(&self, problem: &Problem, labels: &[GroupId], meter: &Meter) -> Result<i64, Stop> {
        let cells = problem.graph.cells().take(self.bases.len());
        let mut total = 0;
        meter.for_each(cells, cost::TOUCH, |node| total += self.of(node, labels[node]))?;
        Ok(total)
    }

    /// Whether `labels` puts every cell into its one cheapest group (its home), so that any change would be worse.
    pub fn force(&self, problem: &Problem, labels: &[GroupId], meter: &Meter) -> Result<bool, Stop> {
        if self.adds_border {
            return Ok(false);
        }
        for node in problem.graph.cells() {
            if self.home(node) != Some(labels[node]) {
                return Ok(false);
            }
            meter.spend(cost::times(2 + self.savings(node).len(), cost::SCAN))?;
        }
        Ok(true)
    }
}
