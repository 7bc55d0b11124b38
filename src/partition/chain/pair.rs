//! Two neighbouring groups as a graph of their own, which is all that a proposal sees.
//!
//! Here a *cell* is a node of the problem's graph, and a *node* is one of the pair's own graph. A *split* gives each node a [`PairSide`].

use crate::partition::graph::{Arcs, CellGraph, ClassId, GroupId, NodeId};
use crate::partition::model::{Problem, Solution};
use crate::partition::rules::Window;
use crate::runtime::{Meter, Stop, cost};

/// One of the two groups of a pair. As a number, it indexes the arrays that have an entry for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PairSide {
    First,
    Second,
}

impl PairSide {
    #[inline]
    pub fn other(self) -> Self {
        if self == Self::First { Self::Second } else { Self::First }
    }
}

/// The graph of some cells alone. Each cell's index in `cells` becomes its node, and is written to `ranks`.
pub fn induced_arcs(
    graph: &CellGraph,
    cells: &[NodeId],
    ranks: &mut [u32],
    meter: &Meter,
) -> Result<Arcs, Stop> {
    meter.for_each(cells.iter().zip(0..), cost::TOUCH + cost::SCAN, |(&cell, rank)| ranks[cell] = rank)?;
    graph.arcs.induced(cells, ranks, meter)
}

/// Two ascending lists of cells as one.
fn merged(one: &[NodeId], mut other: &[NodeId]) -> Vec<NodeId> {
    let mut cells = Vec::with_capacity(one.len() + other.len());
    for &cell in one {
        while let [first, rest @ ..] = other
            && *first < cell
        {
            cells.push(*first);
            other = rest;
        }
        cells.push(cell);
    }
    cells.extend_from_slice(other);
    cells
}

pub struct GroupPair<'a> {
    pub problem: &'a Problem,
    classes: [ClassId; 2],
    /// For each node of the two groups' own graph, its cell in the problem's graph. They ascend, so that the numbering does not
    /// depend on the present split.
    pub cells: Vec<NodeId>,
    /// For each cell of the problem, its index in `cells`. The entries of cells outside the two groups are stale.
    ranks: &'a [u32],
    pub arcs: Arcs,
    /// Which of the two groups each node is in now.
    pub sides: Vec<PairSide>,
    /// The quantities that can rule out a split. The pins are expressed as one more quantity.
    pub quantities: Vec<SharedQuantity>,
}

/// A quantity that the two groups divide between them.
pub struct SharedQuantity {
    /// What each node holds of the quantity.
    pub loads: Vec<u64>,
    /// For each of the two groups, what it may hold so that both are within their windows.
    pub windows: [Window; 2],
    /// How far the random walk among splits may stray from the windows on its way to another valid split. It is a node's mean
    /// load if the windows are narrower than that, and otherwise 0.
    pub leeway: u64,
}

impl<'a> GroupPair<'a> {
    /// `members` has the cells of every group, ascending, and `ranks` is scratch space with an entry for every cell of the problem.
    pub fn new(
        problem: &'a Problem,
        solution: &Solution,
        groups: [GroupId; 2],
        members: &[Vec<NodeId>],
        ranks: &'a mut [u32],
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let classes = groups.map(|group| solution.class_of[group]);
        let cells = merged(&members[groups[0]], &members[groups[1]]);
        let side_of = |&cell: &NodeId| {
            if solution.group_of[cell] == groups[0] { PairSide::First } else { PairSide::Second }
        };
        let sides = cells.iter().map(side_of).collect();
        let arcs = induced_arcs(&problem.graph, &cells, ranks, meter)?;
        let mut pair = Self { problem, classes, cells, ranks, arcs, sides, quantities: Vec::new() };
        let windows = problem.windows(classes[0]).zip(problem.windows(classes[1]));
        for (quantity, windows) in windows.enumerate() {
            let load = |cell| problem.loads(cell).nth(quantity).unwrap_or(0).into();
            // Quantity 0 is the size, of which each group has at least 1 in any split.
            pair.add_quantity(load, windows.into(), u64::from(quantity == 0));
            meter.spend(cost::HASH + cost::times(pair.len(), cost::TOUCH))?;
        }
        // The pins become one more quantity. A pin of the second group outweighs all those of the first, so a group has the right
        // total only with the right pins.
        let weight = |class: ClassId| if class == classes[0] { 1 } else { 1 << 32 };
        let pins = classes.map(|class| weight(class) * problem.classes[class].pins.len() as u64);
        let balanced = pair.quantities.len();
        pair.add_quantity(
            |cell| problem.pin(cell).map_or(0, weight),
            pins.map(|all| Window::new(all, all)),
            0,
        );
        if let Some(pins) = pair.quantities.get_mut(balanced) {
            pins.leeway = 0;
        }
        Ok(pair)
    }

    /// Adds a quantity to those that a split is checked against, unless it can rule out no split. `own` has the two groups'
    /// windows, and `least` is an amount that a group has in any split: 1 for the size, and otherwise 0.
    fn add_quantity(&mut self, load: impl Fn(NodeId) -> u64, own: [Window; 2], least: u64) {
        let loads: Vec<u64> = self.cells.iter().map(|&cell| load(cell)).collect();
        let total: u64 = loads.iter().sum();
        let left_by = |other: Window| Window::new(total.saturating_sub(other.max), total - other.min);
        let windows = [own[0].intersection(left_by(own[1])), own[1].intersection(left_by(own[0]))];
        if windows != [Window::new(least, total - least); 2] {
            let mean = total.div_ceil(self.len() as u64);
            let leeway = if windows[0].max - windows[0].min < mean { mean } else { 0 };
            self.quantities.push(SharedQuantity { loads, windows, leeway });
        }
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub fn contains(&self, cell: NodeId) -> bool {
        self.cells.get(self.ranks[cell] as usize) == Some(&cell)
    }

    /// A cell's node in the two groups' own graph. [`NodeId::NONE`] stays as it is.
    #[inline]
    pub fn node_of(&self, cell: NodeId) -> NodeId {
        self.ranks.get(cell.index()).map_or(NodeId::NONE, |&rank| NodeId(rank))
    }

    /// The groups that one half of a split may be given to: both, or only the first if they are interchangeable.
    pub fn takers(&self) -> &'static [PairSide] {
        if self.classes[0] == self.classes[1] {
            &[PairSide::First]
        } else {
            &[PairSide::First, PairSide::Second]
        }
    }

    /// The number of edges between the two groups of a split.
    pub fn cut_edges(&self, sides: &[PairSide]) -> u64 {
        let first = NodeId::range(0..self.len()).filter(|&node| sides[node] == PairSide::First);
        let cut_at =
            |node| self.arcs.around(node).filter(|&other| sides[other] == PairSide::Second).count() as u64;
        first.map(cut_at).sum()
    }

    /// The cells of each group of a split, ascending.
    pub fn groups(&self, sides: &[PairSide]) -> [Vec<NodeId>; 2] {
        let mut groups = [Vec::new(), Vec::new()];
        for (&cell, &side) in self.cells.iter().zip(sides) {
            groups[side as usize].push(cell);
        }
        groups
    }

    /// Whether a split into connected groups meets every rule.
    pub fn is_valid(&self, sides: &[PairSide], meter: &Meter) -> bool {
        meter.charge(2 * (cost::ALLOCATION + cost::times(self.len(), cost::VISIT)));
        self.groups(sides).iter().zip(self.classes).all(|(group, own)| {
            let amount = self.problem.amount_of(group.iter().copied());
            self.problem.classes_of(group, amount, meter).any(|class| class == own)
        })
    }

    /// Whether a split that is within its windows also meets the user's own rules, and those on cells that must be together or
    /// apart.
    pub fn meets_side_rules(&self, sides: &[PairSide], meter: &Meter) -> bool {
        let has_none = self.problem.own.is_none() && self.problem.sets.members.is_empty();
        has_none || self.is_valid(sides, meter)
    }
}
